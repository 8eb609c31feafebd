import type { EdgeView } from '@host-api';
import type { Layout } from './layout';

type Kind = EdgeView['kind'];

/** Each kind has its own arrowhead, line pattern (in the style sheet) and word, besides its colour. */
const KINDS: Record<Kind, { head: string; meaning: string }> = {
  event: { head: 'M1 1L10 5L1 9z', meaning: 'event' },
  broadcast: { head: 'M0 1L5 5L0 9zM5 1L10 5L5 9z', meaning: 'broadcast event' },
  command: { head: 'M0 5L5 1L10 5L5 9z', meaning: 'awaited command' },
  error: { head: 'M2 1L10 5L2 9L5 5z', meaning: 'error records' },
};

const Line = ({ kind, path }: { kind: Kind; path: string }) => (
  <path class="line" d={path} marker-end={`url(#head-${kind})`} />
);

export function Edges({ layout: { width, height, edges }, selected }: { layout: Layout; selected?: string }) {
  const groups = (draw: (edge: Layout['edges'][number]) => preact.ComponentChild) =>
    edges.map((edge) => (
      <g class={`edge ${edge.kind} ${edge.from === selected || edge.to === selected ? 'near' : ''}`}>
        {draw(edge)}
      </g>
    ));
  return (
    <svg width={width} height={height} aria-hidden="true">
      {Object.entries(KINDS).map(([kind, { head }]) => (
        <marker
          id={`head-${kind}`}
          class={`edge ${kind}`}
          viewBox="0 0 10 10"
          refX="9.5"
          refY="5"
          markerWidth="13"
          markerHeight="13"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d={head} fill="currentColor" />
        </marker>
      ))}
      {groups(Line)}
      {groups(({ kind, label }) => (
        <text x={label.x} y={label.y}>
          {kind}
        </text>
      ))}
    </svg>
  );
}

export function Legend({ edges }: { edges: readonly EdgeView[] }) {
  const kinds = (Object.keys(KINDS) as Kind[]).filter((kind) => edges.some((edge) => edge.kind === kind));
  return (
    <ul class="legend" aria-hidden="true">
      {kinds.map((kind) => (
        <li key={kind}>
          <svg class={`edge ${kind}`} width="40" height="14">
            <Line kind={kind} path="M1 7H38" />
          </svg>
          {KINDS[kind].meaning}
        </li>
      ))}
    </ul>
  );
}

/** What the lines say, for those who cannot see them. */
export function describeEdges(
  edges: readonly EdgeView[],
  nameOf: (id: string) => string | undefined,
): string {
  return edges.map(({ kind, to }) => `Sends ${KINDS[kind].meaning} to ${nameOf(to)}.`).join(' ');
}
