import {
  type DataContext,
  NodeOptions,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  stringifyJson,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { ArrayMaxSize } from 'class-validator';
import { dotnetJson, optionalValuePath } from '../values';
import { logAt, logLevel, type LogLevel } from './log-level';

const LONGEST_MESSAGE = 2048;
const LONGEST_ATTRIBUTE = 256;

class LogAttribute {
  @Option(types.text, 'The name in the log line.', { required: true })
  name!: string;

  @Option(types.text, 'A fixed value.')
  value?: string;

  @Option(optionalValuePath, 'Where to read the value. Wins over `value`.')
  valuePath?: Path;
}

class LoggerOptions extends NodeOptions {
  @Option(types.text, 'The text to log, as written: it has no placeholders.')
  message?: string;

  @Option(optionalValuePath, 'Where to read the text, in place of `message`.')
  messagePath?: Path;

  @Option(logLevel, 'The level of the log line.')
  level: LogLevel = 'Information';

  @Option(
    types.listOf(types.nested(LogAttribute)),
    'Up to 20 values that follow the message as `name="value"`.',
  )
  @ArrayMaxSize(20)
  attributes: LogAttribute[] = [];

  @Option(types.text, 'What stands for a value that is null or missing.')
  missingValue = '<missing>';
}

@PipelineNode({
  type: 'Logger@1',
  summary: 'Writes a line to the log. Messages are cut at 2,048 characters and attribute values at 256.',
  options: LoggerOptions,
})
export class LoggerNode implements Transformation<LoggerOptions> {
  compile(options: LoggerOptions, scope: NodeScope<LoggerOptions>): Step {
    const { message, messagePath, level, attributes, missingValue } = options;
    if (message !== undefined && messagePath)
      scope.error("Set either 'message' or 'messagePath', not both", 'messagePath');

    const textAt = (path: Path, context: DataContext): string => {
      const value = context.read(path) ?? missingValue;
      return typeof value === 'string' ? value : stringifyJson(value);
    };
    return (context) => {
      let line = messagePath
        ? onOneLine(textAt(messagePath, context).slice(0, LONGEST_MESSAGE))
        : (message ?? '').slice(0, LONGEST_MESSAGE);
      for (const { name, value = missingValue, valuePath: path } of attributes) {
        line += ` ${name}=${JSON.stringify((path ? textAt(path, context) : value).slice(0, LONGEST_ATTRIBUTE))}`;
      }
      logAt(level, scope.node, line);
    };
  }
}

/** Text from a message must not pass for a log line of its own, or steer a terminal. */
function onOneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, (controls) => dotnetJson(controls).slice(1, -1));
}
