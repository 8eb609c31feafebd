import { useEffect, useState } from 'preact/hooks';

export type Tab = 'nodes' | 'errors' | 'set-aside' | 'runs' | 'replicas' | 'trial';

export interface Route {
  readonly pipeline?: string;
  readonly tab?: string;
  /** A business key or a trace id, whose runs show in place of the pipeline. */
  readonly find?: string;
}

/** The selection lives in the address, so that it can be shared and the Back button works. */
export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value) as string[][])}`;
}

/** Goes there, and brings the detail into view even if it was selected already. */
export function reveal(route: Route): void {
  location.hash = linkTo(route);
  dispatchEvent(new Event('reveal'));
}

/** `reveals` counts how often the detail was asked into view. A link that names one asks for it too. */
export function useRoute(): Route & { reveals: number } {
  const [{ hash, reveals }, setState] = useState({ hash: location.hash, reveals: location.hash ? 1 : 0 });
  useEffect(() => {
    const follow = ({ type }: Event) =>
      setState((last) => ({ hash: location.hash, reveals: last.reveals + +(type === 'reveal') }));
    const listening = new AbortController();
    for (const type of ['hashchange', 'reveal']) addEventListener(type, follow, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return { ...Object.fromEntries(new URLSearchParams(hash.slice(1))), reveals };
}
