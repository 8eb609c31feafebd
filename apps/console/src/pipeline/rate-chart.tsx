import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { HISTORY_SECONDS, recentRate, type Sample } from '../api/rate-history';
import { rate } from '../ui/format';
import { useWidth } from '../ui/use-width';

const HEIGHT = 150;
const SHORTEST_SECONDS = 30;

/** Colours that hold on light and dark. Input and output mostly coincide, so one is dashed. */
const SERIES = [
  { label: 'input', stroke: '#3b82f6', fill: '#3b82f61f', width: 2 },
  { label: 'output', stroke: '#12a16b', dash: [7, 5], width: 2 },
  { label: 'error', stroke: '#ef4444', dash: [2, 3], width: 2 },
] as const;
const AXIS = {
  stroke: '#7d8898',
  grid: { stroke: '#7d889826', width: 1 },
  ticks: { show: false },
  font: '11px system-ui, sans-serif',
};

const OPTIONS: uPlot.Options = {
  width: 0,
  height: HEIGHT,
  padding: [8, 14, 0, 0],
  legend: { show: false },
  cursor: { show: false },
  scales: {
    x: {
      time: false,
      range: (_, least) => [Math.max(-HISTORY_SECONDS, Math.min(least ?? 0, -SHORTEST_SECONDS)), 0],
    },
    y: { range: (_, __, most) => [0, Math.max(most * 1.1, 1)] },
  },
  axes: [
    {
      ...AXIS,
      size: 24,
      space: 70,
      values: (_, ticks) => ticks.map((tick) => (tick ? `${-tick} s ago` : 'now')),
    },
    { ...AXIS, size: 42, values: (_, ticks) => ticks.map(rate) },
  ],
  series: [{}, ...SERIES.map((series) => ({ ...series, points: { show: false } }) as uPlot.Series)],
};

export function RateChart({ samples = [] }: { samples?: readonly Sample[] }) {
  const [holder, width] = useWidth();
  const chart = useRef<uPlot>(null);
  useEffect(() => {
    chart.current = new uPlot(OPTIONS, [[], [], [], []], holder.current!);
    return () => chart.current?.destroy();
  }, []);
  useEffect(() => chart.current?.setSize({ width, height: HEIGHT }), [width]);
  useEffect(() => {
    const ages = samples.map(({ time }) => time - samples.at(-1)!.time);
    chart.current?.setData([ages, ...SERIES.map(({ label }) => samples.map((sample) => sample[label]))]);
  }, [samples]);

  return (
    <section class="rate-chart" aria-label="Rates">
      <h3>
        Records per second <span class="hint">on all replicas</span>
      </h3>
      <ul class="legend">
        {SERIES.map((series) => (
          <li key={series.label}>
            <svg width="20" height="4" aria-hidden="true">
              <path
                d="M0 2H20"
                stroke={series.stroke}
                stroke-width="2"
                stroke-dasharray={'dash' in series ? series.dash.join(' ') : undefined}
              />
            </svg>
            {series.label} <b>{rate(recentRate(samples, series.label))}</b>
          </li>
        ))}
      </ul>
      <div class="plot" ref={holder} aria-hidden="true" />
    </section>
  );
}
