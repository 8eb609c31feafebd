import {
  NodeOptions,
  type NodeScope,
  Option,
  PipelineNode,
  type Step,
  stringifyJson,
  type Transformation,
} from '@dataflow-host/pipeline';
import { logAt, logLevel, type LogLevel } from './log-level';

class PrintDebugOptions extends NodeOptions {
  @Option(logLevel, 'The level of the log line.')
  severity: LogLevel = 'Information';
}

@PipelineNode({
  type: 'PrintDebug@1',
  summary: 'Writes the whole document to the log.',
  options: PrintDebugOptions,
})
export class PrintDebugNode implements Transformation<PrintDebugOptions> {
  compile({ severity }: PrintDebugOptions, { node }: NodeScope<PrintDebugOptions>): Step {
    return (context) => logAt(severity, node, stringifyJson(context.root));
  }
}
