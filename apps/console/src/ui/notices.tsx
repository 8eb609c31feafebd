import type { ComponentChildren } from 'preact';
import type { Resource } from '../api/use-resource';

export type Tone = 'good' | 'quiet' | 'warning' | 'bad';

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Failure({ message }: { message?: string }) {
  return message ? (
    <p class="notice bad" role="alert">
      {message}
    </p>
  ) : null;
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

interface LoadedProps<T> {
  resource: Resource<readonly T[]>;
  empty: string;
  children: (items: readonly T[]) => ComponentChildren;
}

/** A list from the API, or the reason why there is none. */
export function Loaded<T>({ resource: { data, error, reload }, empty, children }: LoadedProps<T>) {
  return (
    <>
      {error && (
        <p class="notice bad" role="alert">
          {error} <button onClick={reload}>Try again</button>
        </p>
      )}
      {data?.length ? children(data) : !error && <Empty>{data ? empty : 'Loading…'}</Empty>}
    </>
  );
}
