import {
  NodeOptions,
  Option,
  type OptionType,
  parseEmbeddedYaml,
  PipelineNode,
  readOptions,
  type Step,
  type TargetPath,
  textOf,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { type SimulatorKey, SIMULATORS, SimulatorSettings } from './simulators';

const KEYS = Object.keys(SIMULATORS) as SimulatorKey[];
const knownKey = types.choice(KEYS);

const simulatorKey: OptionType<SimulatorKey> = {
  form: knownKey.form,
  read(yaml, context) {
    const key = textOf(yaml) ?? '';
    if (!/^(?:Person|Address|Energy)\./.test(key)) return knownKey.read(yaml, context);
    throw new Error(
      `made-up people, addresses and energy data such as '${key}' exist only on .NET. This host has ${KEYS.join(', ')}.`,
    );
  },
};

/** JSON whose keys need no quotes. With a blank after each colon, that is YAML. */
const settings: OptionType<SimulatorSettings | undefined> = {
  form: { kind: 'any' },
  read(yaml, context) {
    if (yaml.kind !== 'scalar') {
      context.problems.add('note', yaml.place, 'A .NET adapter needs this configuration in quotes');
      return readOptions(SimulatorSettings, yaml, context);
    }
    const text = yaml.text?.replaceAll(':', ': ').trim() || '{}';
    const parsed = parseEmbeddedYaml({ ...yaml, text, locate: () => yaml.place }, context.problems);
    // As on .NET, other keys pass.
    return parsed && readOptions(SimulatorSettings, parsed, { ...context, isLenient: true });
  },
};

class SimulatedValue {
  @Option(types.targetPath, 'Where the value goes.', { required: true })
  targetPath!: TargetPath;

  @Option(simulatorKey, 'The kind of value.', { required: true })
  simulatorKey!: SimulatorKey;

  @Option(
    settings,
    'Settings as text, such as `"{min:15, max:35}"`. Random numbers take `min` (1) and `max` (100), and words `count` (1). ' +
      'The others take `amplitude` (1) and `frequency` (1): waves per second for the sine, seconds per wave for the triangle.',
  )
  configuration?: SimulatorSettings;
}

class SimulationOptions extends NodeOptions {
  @Option(types.text, 'Has no effect on these simulators.')
  locale = 'en';

  @Option(types.listOf(types.nested(SimulatedValue)), 'The values to make up.')
  simulations: SimulatedValue[] = [];
}

@PipelineNode({
  type: 'Simulation@1',
  summary: 'Makes up values: random numbers, waves over time, constants and words.',
  options: SimulationOptions,
})
export class SimulationNode implements Transformation<SimulationOptions> {
  compile({ simulations }: SimulationOptions): Step {
    const sources = simulations.map(
      ({ targetPath, simulatorKey, configuration = new SimulatorSettings() }) => ({
        targetPath,
        next: SIMULATORS[simulatorKey](configuration),
      }),
    );
    return (context) => {
      for (const { targetPath, next } of sources) context.set(targetPath, next());
    };
  }
}
