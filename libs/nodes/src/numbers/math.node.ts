import {
  type DataContext,
  JsonNumber,
  JsonObject,
  needed,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  codecs,
  matchWriter,
  needingDocument,
  noteStopWithoutMatch,
  numberIn,
  optionalValuePath,
  PerMatchTargetOptions,
  requireAs,
  roundHalfToEven,
} from '../values';

const OPERATIONS = {
  Multiply: (item, operand) => item * operand,
  Divide: (item, operand) => item / operand,
  Add: (item, operand) => item + operand,
  Subtract: (item, operand) => item - operand,
  Modulo: (item, operand) => item % operand,
  // From 1e16 on a double has no fraction, and scaling it could overflow.
  Round: (item, scale) => (Math.abs(item) < 1e16 ? roundHalfToEven(item * scale) / scale : item),
} satisfies Record<string, (item: number, operand: number) => number>;

type Operation = keyof typeof OPERATIONS;

const MOST_DECIMAL_PLACES = 15;

class MathOptions extends PerMatchTargetOptions {
  @Option(
    types.choice(Object.keys(OPERATIONS) as Operation[]),
    '`Round` rounds half to even. `Modulo` keeps the sign of the item.',
  )
  operation: Operation = 'Multiply';

  @Option(
    types.path,
    'The number within each match; text that holds one counts. A match without one is left alone.',
    { needed: true },
  )
  itemPath?: Path;

  @Option(types.targetPath, 'Where the result goes, within each match.')
  itemTargetPath: TargetPath = new TargetPath('$.Result');

  @Option(types.double, 'The second operand, unless `valuePath` is set.', {
    needed: ({ operation, valuePath }: MathOptions) => operation !== 'Round' && !valuePath,
  })
  value?: number;

  @Option(
    optionalValuePath,
    'Where to read the second operand: in the document, not in the match. Wins over `value`.',
  )
  valuePath?: Path;

  @Option(types.integer, 'For `Round`, from 0 to 15.')
  decimalPlaces = 0;

  @Option(types.text, 'Ignored by this node: use `itemTargetPath`.')
  targetPath?: string;
}

@PipelineNode({
  type: 'Math@1',
  summary: 'Computes with a number in each match, in double precision.',
  options: MathOptions,
})
export class MathNode implements Transformation<MathOptions> {
  compile(options: MathOptions, scope: NodeScope<MathOptions>): Step {
    const { path, itemPath, itemTargetPath } = options;
    const compute = OPERATIONS[options.operation];
    const operand = compileOperand(options, scope);
    const write = matchWriter(path, itemTargetPath);
    noteStopWithoutMatch(path, scope);

    return needingDocument((context) => {
      let second: number | undefined;
      write(context, (match) => {
        second ??= operand(context);
        if (!(match instanceof JsonObject)) return undefined;
        const from = needed(itemPath, 'itemPath');
        const item = numberIn(from.first(match), from);
        return item === undefined ? undefined : JsonNumber.shortest(compute(item, second));
      });
    });
  }
}

function compileOperand(
  options: MathOptions,
  scope: NodeScope<MathOptions>,
): (context: DataContext) => number {
  const { operation, value, valuePath: path, decimalPlaces } = options;
  if (operation === 'Round') {
    if (decimalPlaces < 0 || decimalPlaces > MOST_DECIMAL_PLACES) {
      scope.error(`decimalPlaces must be from 0 to ${MOST_DECIMAL_PLACES}`, 'decimalPlaces');
    }
    const scale = Number(`1e${decimalPlaces}`);
    return () => scale;
  }
  if (path) return (context) => requireAs(codecs.Double, context, path);
  return () => needed(value, 'value');
}
