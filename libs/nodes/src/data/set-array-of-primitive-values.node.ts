import {
  type Json,
  JsonArray,
  type NodeScope,
  Option,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { writerFor } from '../values';

class SetArrayOfPrimitiveValuesOptions extends TargetOptions {
  @Option(types.listOf(types.freeValue), 'The items. Without this option the node writes null.')
  values?: Json[];
}

@PipelineNode({
  type: 'SetArrayOfPrimitiveValues@1',
  summary:
    'Writes a fixed array of text. Numbers and booleans become text too; `WriteJson@1` keeps their types.',
  options: SetArrayOfPrimitiveValuesOptions,
})
export class SetArrayOfPrimitiveValuesNode implements Transformation<SetArrayOfPrimitiveValuesOptions> {
  compile(
    options: SetArrayOfPrimitiveValuesOptions,
    scope: NodeScope<SetArrayOfPrimitiveValuesOptions>,
  ): Step {
    const write = writerFor(options, scope);
    const array = options.values ? JsonArray.of(options.values) : null;
    return (context) => write(context, array);
  }
}
