import {
  NodeOptions,
  Option,
  type OptionType,
  parseEmbeddedYaml,
  PipelineNode,
  readOptions,
  type Step,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { ENERGY_SIMULATORS } from './energy-simulators';
import { MATH_SIMULATORS } from './math-simulators';
import { PEOPLE_SIMULATORS } from './people-simulators';
import { type Simulator, SimulatorSettings } from './simulator-settings';

const SIMULATORS: Record<string, Simulator> = {
  ...MATH_SIMULATORS,
  ...ENERGY_SIMULATORS,
  ...PEOPLE_SIMULATORS,
};

/** JSON whose keys need no quotes. With a blank after each colon, that is YAML. */
const settings: OptionType<SimulatorSettings | undefined> = {
  form: { kind: 'any' },
  read(yaml, context) {
    if (yaml.kind !== 'scalar') {
      context.problems.add('note', yaml.place, 'A .NET adapter needs this configuration in quotes');
      return readOptions(SimulatorSettings, yaml, context);
    }
    const text = yaml.text?.replace(/([{,]\s*["']?\w+["']?\s*):/g, '$1: ').trim() || '{}';
    const parsed = parseEmbeddedYaml({ ...yaml, text, locate: () => yaml.place }, context.problems);
    // As on .NET, other keys pass.
    return parsed && readOptions(SimulatorSettings, parsed, { ...context, isLenient: true });
  },
};

class SimulatedValue {
  @Option(types.targetPath, 'Where the value goes.', { required: true })
  targetPath!: TargetPath;

  @Option(types.choice(Object.keys(SIMULATORS)), 'The kind of value.', { required: true })
  simulatorKey!: string;

  @Option(
    settings,
    'Settings as text, such as `"{min:15, max:35}"`. Random numbers take `min` (1) and `max` (100), and words `count` (1). ' +
      'Waves take `amplitude` (1) and `frequency` (1): waves per second for the sine, seconds per wave for the triangle. ' +
      'A metering point number takes `countryCode` (AT) and `length` (31). Dates take `startDate` with `endDate`, or with `index` and `stepSize` (PT15M). ' +
      'Profiles take `slotIndex` (0 to 95) with `profile` (H0, G0, L0) and `dailyEnergyKwh` (10), or with `peakKwp` (5) and `dayOfYear` (172).',
  )
  configuration?: SimulatorSettings;
}

class SimulationOptions extends NodeOptions {
  @Option(types.text, 'The language of people and addresses, such as `de` or `de_AT`.')
  locale = 'en';

  @Option(types.listOf(types.nested(SimulatedValue)), 'The values to make up.')
  simulations: SimulatedValue[] = [];
}

@PipelineNode({
  type: 'Simulation@1',
  summary: 'Makes up values: random numbers, waves over time, words, energy profiles, people and addresses.',
  options: SimulationOptions,
})
export class SimulationNode implements Transformation<SimulationOptions> {
  compile({ simulations, locale }: SimulationOptions): Step {
    const sources = simulations.map(
      ({ targetPath, simulatorKey, configuration = new SimulatorSettings() }) => ({
        targetPath,
        next: SIMULATORS[simulatorKey]!(configuration, locale),
      }),
    );
    return (context) => {
      const execution = {};
      for (const { targetPath, next } of sources) context.set(targetPath, next(execution));
    };
  }
}
