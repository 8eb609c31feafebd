import { capitalized, type CkAttribute, type CkType, type MutationStep } from '@dataflow-host/octomesh';
import { DataError, didYouMean, type Json, JsonArray, JsonObject } from '@dataflow-host/pipeline';
import { groupBy } from '../../shared/group-by';
import { attributeNamed, recordAttributes } from '../documents/attribute-values';
import { type AssociationUpdate, attributesOf, type EntityId, type EntityUpdate } from '../documents/updates';
import { newIdsOf } from './batch';
import { inUtc } from './read-answer';
import type { Batch } from './repository';

export interface PlannedStep {
  readonly step: MutationStep;
  readonly entities: JsonArray;
  /** The step creates one entity, which had this id so far. */
  readonly provisionalId?: string;
}

/** An association as seen from the entity whose mutation carries it. */
interface Link {
  readonly association: AssociationUpdate;
  readonly direction: 'in' | 'out';
  readonly carrier: EntityId;
  readonly other: EntityId;
}

/** The types that `stepsOf` needs. */
export function typeIdsOf(batch: Batch): string[] {
  const changed = batch.entities.filter(({ kind }) => kind !== 'Delete');
  return [...changed, ...linksOf(batch).map(({ carrier }) => carrier)].map(({ ckTypeId }) => ckTypeId);
}

/** Throws `DataError` for an attribute or a role that the model lacks, which the API would drop in silence. */
export function stepsOf(batch: Batch, types: ReadonlyMap<string, CkType>): PlannedStep[] {
  const links = groupBy(linksOf(batch), ({ carrier }) => carrier.rtId);
  const ofKind = (wanted: string): EntityUpdate[] => batch.entities.filter(({ kind }) => kind === wanted);
  const inputOf = (update: EntityUpdate): JsonObject =>
    entityInput(update, links.get(update.rtId!) ?? [], types.get(update.ckTypeId)!);
  const step = (name: MutationStep, entities: Json[]): PlannedStep => ({
    step: name,
    entities: JsonArray.of(entities),
  });
  const byType = (updates: EntityUpdate[]): EntityUpdate[][] => [
    ...groupBy(updates, ({ ckTypeId }) => ckTypeId).values(),
  ];

  const [deletes, updates, inserts] = [ofKind('Delete'), ofKind('Update'), ofKind('Insert')];
  const carried = new Set([...updates, ...inserts].map(({ rtId }) => rtId));
  for (const [rtId, [link]] of links)
    if (!carried.has(rtId)) updates.push({ kind: 'Update', ...link!.carrier });

  return [
    ...(deletes.length > 0 ? [step('delete', deletes.map(entityIdInput))] : []),
    ...byType(updates).map((group) =>
      step(
        'update',
        group.map((update) => JsonObject.of({ rtId: update.rtId, item: inputOf(update) })),
      ),
    ),
    ...byType(inserts.filter(({ rtId }) => !rtId)).map((group) => step('create', group.map(inputOf))),
    // The order of a step's results is not promised, so an entity whose id matters gets a step of its own.
    ...inserts
      .filter(({ rtId }) => rtId)
      .map((insert) => ({ ...step('create', [inputOf(insert)]), provisionalId: insert.rtId })),
  ];
}

/** A new entity must carry its associations, since nothing else can name it. Otherwise the origin does. */
function linksOf(batch: Batch): Link[] {
  const newIds = newIdsOf(batch);
  return batch.associations.map((association) => {
    const { origin, target } = association;
    return newIds.has(target.rtId)
      ? { association, direction: 'in', carrier: target, other: origin }
      : { association, direction: 'out', carrier: origin, other: target };
  });
}

function entityIdInput({ ckTypeId, rtId }: Pick<EntityUpdate, 'ckTypeId' | 'rtId'>): JsonObject {
  return JsonObject.of({ ckTypeId, rtId });
}

function entityInput(update: EntityUpdate, links: readonly Link[], type: CkType): JsonObject {
  const name = update.entity?.get('RtWellKnownName');
  const attributes = attributesOf(update)
    .entries()
    .map(([written, value]) => {
      const attribute = attributeNamed(type, written);
      return JsonObject.of({ attributeName: attribute.name, value: valueInput(attribute, value) });
    });
  const deletesFirst = links.toSorted((a, b) => b.association.kind.localeCompare(a.association.kind));
  const associations = Array.from(
    groupBy(deletesFirst, (link) => roleNameOf(link, type)),
    ([roleName, group]) => {
      const targets = group.map(({ association, other }) =>
        JsonObject.of({ target: entityIdInput(other), modOption: association.kind.toUpperCase() }),
      );
      return JsonObject.of({ roleName, targets: JsonArray.of(targets) });
    },
  );
  return JsonObject.of({
    ckTypeId: type.id,
    rtWellKnownName: typeof name === 'string' && name.trim() ? name : undefined,
    attributes: JsonArray.of(attributes),
    associations: associations.length > 0 ? JsonArray.of(associations) : undefined,
  });
}

function valueInput(attribute: CkAttribute, value: Json): Json {
  const { record, valueType } = attribute;
  // Without a zone, the server's would decide.
  if (valueType === 'DateTime') return inUtc(value);
  if (!record || value === null) return value;
  if (value instanceof JsonArray) return JsonArray.of(value.items.map((item) => valueInput(attribute, item)));
  return JsonObject.fromEntries(
    recordAttributes(attribute, value)
      .entries()
      .map(([name, member]) => {
        const inner = attributeNamed(record, name);
        return [inner.name, valueInput(inner, member)];
      }),
  );
}

function roleNameOf({ association: { roleId }, direction }: Link, type: CkType): string {
  const name = type.roles[direction].get(roleId);
  if (!name) {
    const end = direction === 'out' ? 'origin' : 'target';
    throw new DataError(
      'UNKNOWN_ROLE',
      `A ${type.id} cannot be the ${end} of ${roleId}.${didYouMean(roleId, type.roles[direction].keys())}`,
    );
  }
  // The API takes the first thing of that name: among the attributes, then the inbound roles, then the outbound ones.
  const firstRoleIn = (side: Link['direction']): string | undefined =>
    [...type.roles[side]].find(([, other]) => other === name)?.[0];
  const isHidden =
    type.attributes.has(capitalized(name)) ||
    (direction === 'out' && firstRoleIn('in') !== undefined) ||
    firstRoleIn(direction) !== roleId;
  if (!isHidden) return name;
  throw new DataError(
    'NOT_SUPPORTED',
    `The repository's API cannot tell ${roleId} from something else that ${type.id} calls ${name}. Apply this batch on a .NET adapter`,
  );
}
