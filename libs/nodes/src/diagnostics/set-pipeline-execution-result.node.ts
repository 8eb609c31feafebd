import {
  NodeOptions,
  Option,
  Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { dotnetJson, valuePath } from '../values';

class SetPipelineExecutionResultOptions extends NodeOptions {
  @Option(valuePath, 'The value to report. Null or missing reports nothing.')
  path: Path = Path.root;

  @Option(types.integer, 'The JSON text is cut to this many characters.')
  @Min(0)
  maxLength = 1_048_576;
}

@PipelineNode({
  type: 'SetPipelineExecutionResult@1',
  summary:
    "Keeps a value, as JSON text, as the run's reported result. " +
    'The last one wins. The document stays as it is, and is still what a waiting caller receives.',
  options: SetPipelineExecutionResultOptions,
})
export class SetPipelineExecutionResultNode implements Transformation<SetPipelineExecutionResultOptions> {
  compile({ path, maxLength }: SetPipelineExecutionResultOptions): Step {
    return (context) => {
      const value = context.read(path) ?? null;
      if (value !== null) context.run.executionResult = dotnetJson(value).slice(0, maxLength);
    };
  }
}
