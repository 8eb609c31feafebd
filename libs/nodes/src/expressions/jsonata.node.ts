import {
  compileWriter,
  Option,
  type OptionType,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
  type YamlScalar,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { Expression, offsetOf, reasonOf } from './expression';

const expressionText: OptionType<Expression | undefined> = {
  form: types.text.form,
  read(yaml, context) {
    const text = types.text.read(yaml, context);
    try {
      return new Expression(text);
    } catch (error) {
      const place = (yaml as YamlScalar).locate(offsetOf(error) ?? 0);
      return context.problems.error(place, `Not a JSONata expression: ${reasonOf(error)}`);
    }
  },
};

class JsonataOptions extends TargetOptions {
  @Option(expressionText, 'The expression. If it finds nothing, the node writes null.', { required: true })
  expression!: Expression;

  @Option(types.path, 'What the expression sees as `$`.')
  path: Path = Path.root;

  @Option(types.duration, 'The longest that one evaluation may compute.')
  @Min(1, { message: 'The timeout must be at least a millisecond' })
  timeout = 10_000;
}

@PipelineNode({
  type: 'Jsonata@1',
  summary:
    'Writes the result of a JSONata expression. Numbers that it only copies keep their text, and a computation that ' +
    'would lose digits fails. [Expressions](expressions.md) has examples.',
  options: JsonataOptions,
  hostOnly: true,
})
export class JsonataNode implements Transformation<JsonataOptions> {
  compile(options: JsonataOptions): Step {
    const { expression, path, timeout } = options;
    const write = compileWriter(options);
    return async (context) => {
      const input = path.isRoot ? context.view() : context.read(path);
      // What it makes of a secret must stay out of an HTTP answer.
      if (path.isRoot) context.run.onRead?.(input!);
      write(context, await expression.evaluate(input, context.run, timeout));
    };
  }
}
