import {
  attributeNamed,
  attributesOf,
  attributeValue,
  type Batch,
  entityOf,
  type EntityQuery,
  type Found,
  type FoundTargets,
  type Repository,
  type TargetQuery,
} from '@dataflow-host/nodes';
import {
  canonicalCkId,
  capitalized,
  type CkAttribute,
  type CkStructure,
  type CkType,
} from '@dataflow-host/octomesh';
import { type DataContext, type DataError, type Json, JsonNumber, JsonObject } from '@dataflow-host/pipeline';
import type { EntityStub, QueryStub, RepositoryStub } from './repository-stub';

interface Stubs {
  next(fitting: readonly QueryStub[]): QueryStub | undefined;
  lacking(message: string): DataError;
}

/** The asset repository as one test describes it. Keeps what is stored. */
export class StandInRepository implements Repository {
  /** Entity updates and association updates, in the form that a test expects them. */
  readonly changes: Json[] = [];
  private readonly structures = new Map<string, CkStructure>();
  private inserts = 0;

  constructor(
    private readonly stub: RepositoryStub,
    private readonly stubs: Stubs,
  ) {}

  type(ckTypeId: string): CkType {
    return { ...this.structure(ckTypeId), roles: { in: new Map(), out: new Map() } };
  }

  find({ ckTypeId }: Pick<EntityQuery, 'ckTypeId'>): Promise<Found> {
    const stub = this.stubs.next(
      this.stub.queries.filter(({ type }) => !type || canonicalCkId(type) === ckTypeId),
    );
    if (!stub)
      throw this.stubs.lacking(`The pipeline looks for ${ckTypeId}. Stub it under 'repository.queries'.`);
    const entities = stub.entities.map((entity) => this.entity(entity, entity.ckTypeId ?? ckTypeId));
    return Promise.resolve({ totalCount: JsonNumber.integer(entities.length), entities });
  }

  /** Each origin counts as one query. */
  findTargets({ originRtIds, originCkTypeId, targets }: TargetQuery): Promise<FoundTargets[]> {
    return Promise.all(
      originRtIds.map(async (originRtId) => ({ ...(await this.find(targets)), originRtId, originCkTypeId })),
    );
  }

  /** New entities get the ids 1, 2 and so on, with leading zeros. */
  apply({ entities, associations }: Batch, { effects }: DataContext): Promise<Map<string, string>> {
    const realIds = new Map<string, string>();
    for (const update of entities) {
      const { kind, ckTypeId, entity } = update;
      const rtId = kind === 'Insert' ? `${++this.inserts}`.padStart(24, '0') : update.rtId!;
      if (kind === 'Insert' && update.rtId) realIds.set(update.rtId, rtId);
      const attributes = attributesOf(update)
        .entries()
        .map(([name, value]): [string, Json] => [attributeNamed(this.structure(ckTypeId), name).name, value]);
      const details = kind !== 'Delete' && {
        rtWellKnownName: entity?.get('RtWellKnownName'),
        attributes: JsonObject.fromEntries(attributes),
      };
      this.changes.push(JsonObject.of({ kind, ckTypeId, rtId, ...details }));
    }
    for (const { kind, roleId, ...ends } of associations) {
      const [origin, target] = [ends.origin, ends.target].map(({ rtId }) => realIds.get(rtId) ?? rtId);
      this.changes.push(JsonObject.of({ kind, roleId, origin, target }));
    }
    return effects ? effects.watch(() => realIds) : Promise.resolve(realIds);
  }

  private entity({ rtId, rtWellKnownName, attributes }: EntityStub, ckTypeId: string): JsonObject {
    const values = Array.from(attributes, ([name, value]): [string, Json] => {
      const attribute = attributeNamed(this.structure(ckTypeId), name);
      return [attribute.name, attributeValue(attribute, value, 'document')];
    });
    const members: Partial<Record<string, Json>> = {
      RtId: rtId,
      CkTypeId: ckTypeId,
      RtWellKnownName: rtWellKnownName,
      Attributes: JsonObject.fromEntries(values),
    };
    return entityOf((key) => members[key]);
  }

  private structure(id: string): CkStructure {
    const known = this.structures.get(id);
    if (known) return known;
    const written = this.stub.model.get(id) ?? this.stub.model.get(`${id}-1`);
    if (!written)
      throw this.stubs.lacking(
        `The pipeline needs the attributes of ${id}. List them under 'repository.model'.`,
      );
    const structure = { id, attributes: new Map<string, CkAttribute>() };
    // First, since a record may hold itself.
    this.structures.set(id, structure);
    for (const [key, { recordId, ...attribute }] of written) {
      const name = capitalized(key);
      structure.attributes.set(name, {
        ...attribute,
        name,
        record: recordId === undefined ? undefined : this.structure(recordId),
      });
    }
    return structure;
  }
}
