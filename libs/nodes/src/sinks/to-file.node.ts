import { resolve } from 'node:path';
import { messageOf } from '@dataflow-host/common';
import {
  jsonLines,
  type NodeScope,
  Option,
  outlastOutage,
  PipelineNode,
  rethrowWithEffect,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { IsNotEmpty } from 'class-validator';
import { inOrder } from '../connector';
import { recordStep } from '../records/record-step';
import { RecordPathOptions } from '../records/record.options';
import { optionalText } from '../values';
import { LineAppender } from './line-appender';

class FileConfiguration {
  @Option(optionalText, 'The folder that `file` is relative to.')
  directory = '.';
}

class ToFileOptions extends RecordPathOptions {
  @Option(types.text, 'The file. It and its folder are created if need be.', { required: true })
  @IsNotEmpty()
  file!: string;

  @Option(
    types.text,
    'A configuration whose `directory` the file lies in, instead of beside the DataFlow file.',
  )
  configuration?: string;
}

@PipelineNode({
  type: 'ToFile@1',
  summary:
    'Appends each record to a file as a line of JSON. The lines are on disk before the next node runs. ' +
    'While the file cannot be written, the node waits.',
  options: ToFileOptions,
  hostOnly: true,
  countsRecords: true,
  isSink: true,
})
export class ToFileNode implements Transformation<ToFileOptions> {
  /** By path: nodes that write to the same file take turns. */
  private readonly appenders = new Map<string, LineAppender>();

  compile(options: ToFileOptions, scope: NodeScope<ToFileOptions>): Step {
    const configuration =
      options.configuration && scope.configuration(options.configuration, FileConfiguration);
    const step = recordStep(options, scope.node, ({ run, array: records }) => {
      if (records.length === 0) return;
      if (run.isDryRun) return run.wouldHave({ file: options.file, records: records.length });
      const path = resolve(scope.resolvePath(configuration ? configuration().directory : '.'), options.file);
      const lines = jsonLines(records);
      let mayHaveWritten = false;
      const append = (): Promise<void> =>
        this.appenderFor(path)
          .append(lines)
          .catch((cause: NodeJS.ErrnoException) => {
            mayHaveWritten ||= cause.syscall !== 'mkdir' && (cause.syscall !== 'open' || cause.path !== path);
            throw new Error(`Cannot write ${path}: ${messageOf(cause)}`, { cause });
          });
      return outlastOutage(run, scope.node, append, () => true).catch((error: unknown) =>
        rethrowWithEffect(error, mayHaveWritten),
      );
    });
    return inOrder(step, 'batches');
  }

  private appenderFor(path: string): LineAppender {
    if (!this.appenders.has(path)) this.appenders.set(path, new LineAppender(path));
    return this.appenders.get(path)!;
  }
}
