import { hash } from 'node:crypto';
import {
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
} from '@dataflow-host/pipeline';
import { codecs, decodeBase64, readAs, valuePath, writerFor } from '../values';

class ComputeFileHashOptions extends TargetOptions {
  @Option(valuePath, "The file's content, as Base64. If it is empty, null or missing, nothing is written.")
  path: Path = Path.root;
}

@PipelineNode({
  type: 'ComputeFileHash@1',
  summary: "Writes the SHA-256 of a file's content, as lower-case hex.",
  options: ComputeFileHashOptions,
})
export class ComputeFileHashNode implements Transformation<ComputeFileHashOptions> {
  compile(options: ComputeFileHashOptions, scope: NodeScope<ComputeFileHashOptions>): Step {
    const { path } = options;
    const write = writerFor(options, scope);
    return (context) => {
      const content = readAs(codecs.String, context, path);
      if (content) write(context, hash('sha256', decodeBase64(content, path)));
    };
  }
}
