export { Repositories } from './access/repositories';
export type { Batch, EntityQuery, Found, FoundTargets, Repository, TargetQuery } from './access/repository';
export { entityOf } from './documents/entity';
export { attributesOf } from './documents/updates';
export { attributeNamed, attributeValue } from './documents/attribute-values';
