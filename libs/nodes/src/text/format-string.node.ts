import {
  type DataContext,
  isContainer,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { displayText, notSet, writerFor, wrongType } from '../values';

const PLACEHOLDER = /\{(\$[^}]*)\}/;

/** Fixed text and paths, in turn. */
type Template = (string | Path)[];

const template = types.scalarType({ kind: 'text' }, (text): Template =>
  text
    .split(PLACEHOLDER)
    .map((part, i) => (i % 2 ? new Path(part) : part))
    .filter((part) => part !== ''),
);

class FormatStringOptions extends TargetOptions {
  @Option(
    template,
    'Text with placeholders such as `{$.order.id}`. Each must find a single value; other braces are plain text.',
    { required: true },
  )
  format!: Template;

  @Option(types.text, 'What stands for a null.')
  nullValue = 'NULL';
}

@PipelineNode({
  type: 'FormatString@1',
  summary: 'Writes text with values from the document filled in.',
  options: FormatStringOptions,
})
export class FormatStringNode implements Transformation<FormatStringOptions> {
  compile(options: FormatStringOptions, scope: NodeScope<FormatStringOptions>): Step {
    const { format, nullValue } = options;
    const write = writerFor(options, scope);

    const textAt = (path: Path, context: DataContext): string => {
      const value = context.read(path);
      if (value === undefined) throw notSet(path);
      if (isContainer(value)) throw wrongType(path, value, 'a single value');
      return displayText(value ?? nullValue);
    };
    return (context) => {
      let text = '';
      for (const part of format) text += typeof part === 'string' ? part : textAt(part, context);
      write(context, text);
    };
  }
}
