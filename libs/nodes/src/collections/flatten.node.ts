import {
  JsonArray,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { writerFor } from '../values';

class FlattenOptions extends TargetOptions {
  @Option(types.path, 'The values to gather, such as `$.orders[*].lines[*]`.')
  path: Path = Path.root;
}

@PipelineNode({
  type: 'Flatten@1',
  summary: 'Writes all matches of a path as one array. A match that is an array stays one item.',
  options: FlattenOptions,
})
export class FlattenNode implements Transformation<FlattenOptions> {
  compile(options: FlattenOptions, scope: NodeScope<FlattenOptions>): Step {
    const write = writerFor(options, scope);
    return (context) => write(context, JsonArray.of(context.select(options.path)));
  }
}
