import {
  JsonNumber,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { codecs, readAs, valuePath, writerFor } from '../values';

class LinearScalerOptions extends TargetOptions {
  @Option(valuePath, 'The number to scale. Null or missing gives null.')
  path: Path = Path.root;

  @Option(types.double, 'The input that gives `scaleOutputMin`.')
  scaleInputMin = -1_000_000;

  @Option(types.double, 'The input that gives `scaleOutputMax`.')
  scaleInputMax = 1_000_000;

  @Option(types.double, 'The result for `scaleInputMin`.')
  scaleOutputMin = -1_000_000;

  @Option(types.double, 'The result for `scaleInputMax`.')
  scaleOutputMax = 1_000_000;
}

@PipelineNode({
  type: 'LinearScaler@1',
  summary:
    'Maps a number from one range to another, such as 4–20 mA to 0–16 bar. A number outside the range is not clamped.',
  options: LinearScalerOptions,
})
export class LinearScalerNode implements Transformation<LinearScalerOptions> {
  compile(options: LinearScalerOptions, scope: NodeScope<LinearScalerOptions>): Step {
    const { path, scaleInputMin, scaleInputMax, scaleOutputMin, scaleOutputMax } = options;
    const slope = (scaleOutputMax - scaleOutputMin) / (scaleInputMax - scaleInputMin);
    const write = writerFor(options, scope);
    if (scaleInputMin === scaleInputMax)
      scope.warn('The input range is empty, so no result is a number', 'scaleInputMax');
    scope.noteForDotnet('A .NET adapter scales a missing or null value as 0; here it becomes null', 'path');

    return (context) => {
      const input = readAs(codecs.Double, context, path);
      if (input === undefined) return write(context, null);
      write(context, JsonNumber.double(scaleOutputMin + (input - scaleInputMin) * slope));
    };
  }
}
