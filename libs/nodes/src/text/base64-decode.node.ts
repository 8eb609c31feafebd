import { type NodeScope, PipelineNode, type Step, type Transformation } from '@dataflow-host/pipeline';
import { decodeBase64, eachSource, keyText, PerMatchSourceOptions } from '../values';

@PipelineNode({
  type: 'Base64Decode@1',
  summary:
    'Decodes Base64 in each match into UTF-8 text. It needs the standard alphabet and padding. Null or missing gives null.',
  options: PerMatchSourceOptions,
})
export class Base64DecodeNode implements Transformation<PerMatchSourceOptions> {
  compile(options: PerMatchSourceOptions, scope: NodeScope<PerMatchSourceOptions>): Step {
    return eachSource(options, scope, (source) =>
      source === null ? null : decodeBase64(keyText(source), options.sourcePath).toString(),
    );
  }
}
