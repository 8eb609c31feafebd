import {
  type DataContext,
  type Json,
  JsonArray,
  JsonObject,
  needed,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { DateTime, keyText, optionalValuePath, toLower, toUpper, valuePath, writerFor } from '../values';
import { itemsAt } from './items';

class AttributeUpdate {
  @Option(types.text, 'The attribute to set.', { needed: true })
  attributeName?: string;

  @Option(types.text, 'Text to set, or `=now()` for the current time. Without it and `valuePath`, null.')
  value?: string;

  @Option(optionalValuePath, 'Where to read the value, which may be any JSON. Wins over `value`.')
  valuePath?: Path;
}

class UpdateRecordArrayItemOptions extends TargetOptions {
  @Option(valuePath, 'The array of records.')
  path: Path = Path.root;

  @Option(types.text, 'The attribute that identifies the record.', { needed: true })
  matchAttributeName?: string;

  @Option(types.text, 'What that attribute must equal, in any letter case.')
  matchValue?: string;

  @Option(optionalValuePath, 'Where to read what it must equal. Wins over `matchValue`.')
  matchValuePath?: Path;

  @Option(types.listOf(types.nested(AttributeUpdate)), 'The attributes to set.')
  attributeUpdates: AttributeUpdate[] = [];
}

@PipelineNode({
  type: 'UpdateRecordArrayItem@1',
  summary:
    'Sets attributes of the first OctoMesh record that matches, and writes the whole array. ' +
    'If no record matches, nothing is written.',
  options: UpdateRecordArrayItemOptions,
})
export class UpdateRecordArrayItemNode implements Transformation<UpdateRecordArrayItemOptions> {
  compile(options: UpdateRecordArrayItemOptions, scope: NodeScope<UpdateRecordArrayItemOptions>): Step {
    const { path, matchAttributeName, matchValue, matchValuePath, attributeUpdates } = options;
    const lowerName = toLower(matchAttributeName ?? '');
    const write = writerFor(options, scope);

    return (context) => {
      const wanted = comparable(matchValuePath ? context.read(matchValuePath) : matchValue);
      if (!wanted) return;
      const records = itemsAt(context, path);
      for (const [index, record] of records.entries()) {
        if (!(record instanceof JsonObject)) continue;
        const key = record.get('Attributes') ? 'Attributes' : 'attributes';
        const attributes = record.get(key);
        if (!(attributes instanceof JsonObject)) continue;
        const name = needed(matchAttributeName, 'matchAttributeName');
        if (comparable(attributes.get(name) ?? attributes.get(lowerName)) !== wanted) continue;

        const updated = attributeUpdates.reduce(
          (all, update) => all.with(needed(update.attributeName, 'attributeName'), valueOf(update, context)),
          attributes,
        );
        return write(context, JsonArray.of(records.with(index, record.with(key, updated))));
      }
    };
  }
}

function comparable(value: Json | undefined): string {
  return toUpper(keyText(value ?? ''));
}

function valueOf({ value, valuePath: path }: AttributeUpdate, context: DataContext): Json {
  if (path) return context.read(path) ?? null;
  return value === '=now()' ? DateTime.now().toString() : (value ?? null);
}
