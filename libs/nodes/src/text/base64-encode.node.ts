import { type NodeScope, PipelineNode, type Step, type Transformation } from '@dataflow-host/pipeline';
import { displayText, eachSource, PerMatchSourceOptions } from '../values';

@PipelineNode({
  type: 'Base64Encode@1',
  summary: 'Encodes the UTF-8 of a value in each match as Base64. Null or missing gives null.',
  options: PerMatchSourceOptions,
})
export class Base64EncodeNode implements Transformation<PerMatchSourceOptions> {
  compile(options: PerMatchSourceOptions, scope: NodeScope<PerMatchSourceOptions>): Step {
    return eachSource(options, scope, (source) =>
      source === null ? null : Buffer.from(displayText(source)).toString('base64'),
    );
  }
}
