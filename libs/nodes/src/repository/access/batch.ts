import { DataError, isContainer, type Json, JsonObject, membersOf } from '@dataflow-host/pipeline';
import { capitalized } from '@dataflow-host/octomesh';
import { groupBy } from '../../shared/group-by';
import { isProvisional } from '../documents/ids';
import { type AssociationUpdate, attributesOf, type EntityUpdate } from '../documents/updates';
import type { Batch } from './repository';

const HAND_OVER =
  'Nothing was stored. Send the updates with ToPipelineDataEvent@1 to a pipeline on a .NET adapter that holds only ApplyChanges@2';

export const entityKey = ({ ckTypeId, rtId }: Pick<EntityUpdate, 'ckTypeId' | 'rtId'>): string =>
  `${ckTypeId} ${rtId}`;

/** Makes one update of all that concern the same entity, with the last value of each attribute. */
export function batchOf(entities: EntityUpdate[], associations: AssociationUpdate[]): Batch {
  const groups = groupBy(entities, (update) =>
    update.rtId ? `${update.kind === 'Insert'} ${entityKey(update)}` : update,
  );
  const merged = Array.from(groups.values(), (group) => {
    const last = group.at(-1)!;
    return group.length === 1 || last.kind === 'Delete' ? last : { ...last, entity: mergedEntity(group) };
  });
  // Deleting an entity removes its associations.
  const deleted = new Set(merged.flatMap(({ kind, rtId }) => (kind === 'Delete' ? rtId : [])));
  const needed = associations.filter(
    ({ kind, origin, target }) =>
      kind === 'Create' || !(deleted.has(origin.rtId) || deleted.has(target.rtId)),
  );
  const distinct = new Map(
    needed.map((each) => [`${each.kind} ${each.origin.rtId} ${each.roleId} ${each.target.rtId}`, each]),
  );
  const batch = { entities: merged, associations: [...distinct.values()] };
  checkIsAtomic(batch);
  return batch;
}

function mergedEntity(group: EntityUpdate[]): JsonObject {
  const attributes = group
    .flatMap((update) => attributesOf(update).entries())
    .map(([name, value]): [string, Json] => [capitalized(name), value]);
  const name = group.map(({ entity }) => entity?.get('RtWellKnownName')).findLast(Boolean) ?? null;
  return group
    .at(-1)!
    .entity!.with('RtWellKnownName', name)
    .with('Attributes', JsonObject.fromEntries(attributes));
}

export function newIdsOf({ entities }: Batch): Set<string> {
  return new Set(entities.flatMap(({ kind, rtId }) => (kind === 'Insert' && rtId ? rtId : [])));
}

/** The repository picks the id of a new entity, so nothing else in the same transaction can name it. */
function checkIsAtomic(batch: Batch): void {
  const newIds = newIdsOf(batch);
  if (newIds.size === 0) return;
  const refusal = (reason: string): DataError => new DataError('BATCH_NOT_ATOMIC', `${reason}. ${HAND_OVER}`);

  for (const update of batch.entities) {
    const { kind, ckTypeId, rtId } = update;
    if (kind === 'Insert' && rtId && !isProvisional(rtId))
      throw refusal(`A new ${ckTypeId} is to have the id ${rtId}, but the repository's API picks ids itself`);
    const holder = attributesOf(update)
      .entries()
      .find(([, value]) => textsIn(value).some((text) => newIds.has(text)));
    if (holder)
      throw refusal(
        `The attribute ${holder[0]} of a ${ckTypeId} holds the id of a new entity, which the repository's API has yet to pick`,
      );
  }
  const link = batch.associations.find(
    ({ origin, target }) => newIds.has(origin.rtId) && newIds.has(target.rtId),
  );
  if (link)
    throw refusal(
      `A new ${link.origin.ckTypeId} and a new ${link.target.ckTypeId} are linked by ${link.roleId}, which the repository's API cannot store in one transaction`,
    );
}

function textsIn(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return isContainer(value) ? membersOf(value).flatMap(textsIn) : [];
}
