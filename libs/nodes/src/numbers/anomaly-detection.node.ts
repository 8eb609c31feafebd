import {
  type DataContext,
  isContainer,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  placeOf,
  runRounds,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { LRUCache } from 'lru-cache';
import { groupBy } from '../shared/group-by';
import { displayText, numberIn, unlessBlank, writerFor, wrongType } from '../values';
import { type Anomaly, METHODS } from './anomaly-methods';

const MOST_SAMPLES = 100_000;
/** For all groups of a detector together, which is about 16 MB. */
const MOST_KEPT_SAMPLES = 2_000_000;
/** What a group costs beyond its samples, in samples. */
const GROUP_SIZE = 32;

class Detector {
  @Option(
    types.path,
    'The number within each match; text that holds one counts. Anything else fails the node.',
  )
  path: Path = Path.root;

  @Option(
    unlessBlank(types.path),
    'Within each match, what has a history of its own, such as the id of a sensor.',
  )
  groupByPath?: Path;

  @Option(unlessBlank(types.path), 'Within each match, a value that an anomaly carries as `context`.')
  contextPath?: Path;

  @Option(
    types.choice(Object.keys(METHODS) as (keyof typeof METHODS)[]),
    '`ZScore` counts standard deviations from the mean, and `Iqr` interquartile ranges from the quartiles. ' +
      '`PercentChange` compares with the last value but one, as OctoMesh does, and `MovingAverage` with the mean of the last `windowSize`.',
  )
  method: keyof typeof METHODS = 'ZScore';

  @Option(types.double, 'Beyond this a value is an anomaly. For the last two methods it is in percent.')
  threshold = 3;

  @Option(types.integer, '`ZScore` and `Iqr` judge only when the history is longer than this.')
  @Min(0)
  minSamples = 10;

  @Option(types.integer, 'The longest history. 0 means 100,000, which is the limit.')
  @Max(MOST_SAMPLES)
  maxSamples = 1000;

  @Option(types.integer, 'For `MovingAverage`.')
  @Min(1)
  windowSize = 10;
}

class AnomalyDetectionOptions extends TargetOptions {
  @Option(types.path, 'The readings, such as `$.readings[*]`.')
  path: Path = Path.root;

  @Option(types.listOf(types.nested(Detector)), 'The checks. Each keeps its own histories.')
  detectors: Detector[] = [];

  @Option(types.boolean, 'Begin each execution with empty histories.')
  resetStatistics = false;
}

@PipelineNode({
  type: 'StatisticalAnomalyDetection@1',
  summary:
    'Judges each number by those before it, and writes the anomalies as `[{path, value, isAnomaly, score, method, reason, context}]`. ' +
    'Histories last from run to run in the memory of each replica, until a restart or a change of the pipeline. ' +
    'Past 2,000,000 values, a detector forgets the group that it has not seen for longest.',
  options: AnomalyDetectionOptions,
})
export class AnomalyDetectionNode implements Transformation<AnomalyDetectionOptions> {
  compile(options: AnomalyDetectionOptions, scope: NodeScope<AnomalyDetectionOptions>): Step {
    const write = writerFor(options, scope);
    const detectors = options.detectors.map((detector) => ({
      detector,
      kept: new LRUCache<string, number[]>({
        maxSize: MOST_KEPT_SAMPLES,
        sizeCalculation: ({ length }, group) => length + group.length + GROUP_SIZE,
      }),
    }));
    for (const detector of options.detectors.slice(1))
      scope.noteForDotnet(
        'On a .NET adapter the detectors of a node share their histories',
        placeOf(detector),
      );

    return async (context) => {
      const matches = context.select(options.path);
      // All are read first, so that a run which fails leaves the histories as they were.
      const work = detectors.map(({ detector, kept }) => ({
        detector,
        kept,
        groups: readingsOf(matches, detector),
      }));
      const anomalies: Json[] = [];
      for (const { detector, kept, groups } of work) {
        for (const [group, readings] of groups) {
          // A copy, since a dry run must leave no trace, and the cache measures a history when it is set.
          const history = options.resetStatistics ? [] : [...(kept.get(group) ?? [])];
          const judging = judge(readings, history, detector, anomalies, context);
          if (judging) await judging;
          if (!options.resetStatistics && !context.run.isDryRun) kept.set(group, history);
        }
      }
      write(context, JsonArray.of(anomalies));
    };
  }
}

interface Reading {
  readonly match: Json;
  readonly value: number;
}

function readingsOf(matches: readonly Json[], { path, groupByPath }: Detector): Map<string, Reading[]> {
  const readings = matches.map((match) => {
    const value = numberIn(path.first(match), path) ?? NaN;
    if (!Number.isFinite(value)) throw wrongType(path, path.first(match), 'a number');
    return { match, value };
  });
  return groupBy(readings, ({ match }) => {
    const key = groupByPath?.first(match);
    return isContainer(key) ? '' : displayText(key);
  });
}

/** Adds each reading to `history`, and to `anomalies` if it is one. */
function judge(
  readings: Reading[],
  history: number[],
  detector: Detector,
  anomalies: Json[],
  { run }: DataContext,
): void | Promise<void> {
  const longest = detector.maxSamples > 0 ? detector.maxSamples : MOST_SAMPLES;
  return runRounds(run, readings.length, 1, (index) => {
    const reading = readings[index]!;
    const anomaly = METHODS[detector.method](reading.value, history, detector);
    if (anomaly) anomalies.push(anomalyJson(anomaly, reading, detector));
    if (history.push(reading.value) > longest) history.shift();
  });
}

function anomalyJson(
  { score, reason }: Anomaly,
  { match, value }: Reading,
  { path, method, contextPath }: Detector,
): JsonObject {
  return JsonObject.of({
    path: path.text,
    value: JsonNumber.double(value),
    isAnomaly: true,
    score: JsonNumber.double(asSingle(score)),
    method,
    reason,
    context: contextPath && (contextPath.first(match) ?? ''),
  });
}

/** With the fewest digits that tell it from other 32-bit floats, which is how OctoMesh writes a score. */
function asSingle(value: number): number {
  const single = Math.fround(value);
  for (let digits = 1; ; digits++) {
    const short = Number(single.toPrecision(digits));
    if (Math.fround(short) === single) return short;
  }
}
