import {
  type Json,
  type NodeScope,
  Option,
  parseJson,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { writerFor } from '../values';

const jsonText = types.scalarType({ kind: 'text' }, (text) => ({ value: parseJson(text) }));

class WriteJsonOptions extends TargetOptions {
  @Option(jsonText, 'The value, as strict JSON text.', { required: true })
  jsonString!: { value: Json };
}

@PipelineNode({
  type: 'WriteJson@1',
  summary: 'Writes a fixed JSON value.',
  options: WriteJsonOptions,
})
export class WriteJsonNode implements Transformation<WriteJsonOptions> {
  compile(options: WriteJsonOptions, scope: NodeScope<WriteJsonOptions>): Step {
    const write = writerFor(options, scope);
    const { value } = options.jsonString;
    return (context) => write(context, value);
  }
}
