import { doubleText } from '@dataflow-host/pipeline';

export interface MethodSettings {
  readonly threshold: number;
  readonly minSamples: number;
  readonly windowSize: number;
}

export interface Anomaly {
  readonly score: number;
  readonly reason: string;
}

/** Judges a value by those before it, oldest first. */
type Method = (value: number, history: readonly number[], settings: MethodSettings) => Anomaly | undefined;

export const METHODS = {
  ZScore(value, history, { threshold, minSamples }) {
    if (history.length <= minSamples) return undefined;
    const mean = meanOf(history);
    const deviation = Math.sqrt(history.reduce((sum, each) => sum + (each - mean) ** 2, 0) / history.length);
    return above(threshold, Math.abs(value - mean) / deviation, 'Z-Score', '');
  },

  Iqr(value, history, { threshold, minSamples }) {
    if (history.length <= minSamples) return undefined;
    const sorted = Float64Array.from(history).sort();
    const [q1, q3] = [1, 3].map((quarters) => sorted[Math.ceil((quarters * sorted.length) / 4) - 1]) as [
      number,
      number,
    ];
    const [low, high] = [q1 - threshold * (q3 - q1), q3 + threshold * (q3 - q1)];
    if (!(value < low || value > high)) return undefined;
    return {
      score: Math.max(Math.abs(value - low), Math.abs(value - high)) / (q3 - q1),
      reason: `Value outside IQR bounds [${low.toFixed(2)}, ${high.toFixed(2)}]`,
    };
  },

  PercentChange: (value, history, { threshold }) =>
    history.length < 2 ? undefined : above(threshold, percentFrom(history.at(-2)!, value), 'Change', '%'),

  MovingAverage: (value, history, { threshold, windowSize }) =>
    history.length < windowSize
      ? undefined
      : above(threshold, percentFrom(meanOf(history.slice(-windowSize)), value), 'Deviation from MA', '%'),
} satisfies Record<string, Method>;

function above(threshold: number, score: number, title: string, unit: string): Anomaly | undefined {
  if (!(score > threshold)) return undefined;
  return {
    score,
    reason: `${title}: ${score.toFixed(2)}${unit} (threshold: ${doubleText(threshold)}${unit})`,
  };
}

/** Summed as distances from the first, so that equal values have exactly their own mean and no deviation. */
function meanOf(values: readonly number[]): number {
  const [first = 0] = values;
  return first + values.reduce((sum, value) => sum + (value - first), 0) / values.length;
}

function percentFrom(reference: number, value: number): number {
  return 100 * Math.abs((value - reference) / reference);
}
