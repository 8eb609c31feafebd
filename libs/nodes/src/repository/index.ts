export { Repositories } from './access/repositories';
export type { Batch, EntityQuery, Found, FoundTargets, Repository, TargetQuery } from './access/repository';
export { entityOf, memberNamed } from './documents/entity';
export { attributesOf } from './documents/updates';
export { attributeNamed } from './documents/attribute-values';
