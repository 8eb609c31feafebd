import {
  type Json,
  JsonArray,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
} from '@dataflow-host/pipeline';
import { groupBy } from '../shared/group-by';
import { codecs, DateTime, mapTexts, parseIsoDate, valuePath, writerFor } from '../values';
import { entityKey } from './access/batch';
import {
  attributesOf,
  type EntityUpdate,
  entityUpdateJson,
  readEntityUpdates,
  type UpdateKind,
} from './documents/updates';

class FilterLatestUpdateInfoOptions extends TargetOptions {
  @Option(valuePath, 'The array of entity updates. If it is missing or empty, nothing is written.')
  path: Path = Path.root;
}

@PipelineNode({
  type: 'FilterLatestUpdateInfo@1',
  summary:
    'Keeps all inserts, for each entity the update with the latest timestamp, and one delete. ' +
    'The other updates are dropped whole; `ApplyChanges@2` on its own merges them instead.',
  options: FilterLatestUpdateInfoOptions,
})
export class FilterLatestUpdateInfoNode implements Transformation<FilterLatestUpdateInfoOptions> {
  compile(options: FilterLatestUpdateInfoOptions, scope: NodeScope<FilterLatestUpdateInfoOptions>): Step {
    const write = writerFor(options, scope);
    return (context) => {
      const updates = readEntityUpdates(context, options.path);
      if (updates.length === 0) return;
      const ofKind = (wanted: UpdateKind): EntityUpdate[] => updates.filter(({ kind }) => kind === wanted);
      const latestOf = (kind: UpdateKind): EntityUpdate[] =>
        Array.from(groupBy(ofKind(kind), entityKey).values(), (group) =>
          group.reduce((latest, update) => (timeOf(update).compare(timeOf(latest)) > 0 ? update : latest)),
        );
      write(
        context,
        JsonArray.of([...ofKind('Insert'), ...latestOf('Update'), ...latestOf('Delete')].map(rewritten)),
      );
    };
  }
}

function timeOf({ entity }: EntityUpdate): DateTime {
  return codecs.DateTime.fromJson(entity?.get('RtChangedDateTime') ?? null) ?? DateTime.earliest;
}

/** OctoMesh reads the updates and writes them anew, which spells out each text that is a date. */
function rewritten(update: EntityUpdate): Json {
  const attributes = mapTexts(attributesOf(update), (text) => parseIsoDate(text)?.toString() ?? text);
  return entityUpdateJson({ ...update, entity: update.entity?.with('Attributes', attributes) });
}
