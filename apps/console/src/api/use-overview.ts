import type { Overview } from '@host-api';
import { useEffect, useState } from 'preact/hooks';
import { get, type RequestError } from './client';
import { extendHistory, type History } from './rate-history';

const POLL_MS = 1000;

interface Live {
  /** The last answer, which outlasts an error. */
  readonly overview?: Overview;
  readonly history: History;
  readonly error?: RequestError;
}

/** Follows the host's figures. `refresh` asks at once instead of at the next poll. */
export function useOverview(): Live & { refresh: () => void } {
  const [live, setLive] = useState<Live>({ history: new Map() });
  const [round, setRound] = useState(0);

  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    const poll = async () => {
      try {
        const overview = await get<Overview>('overview');
        if (isCurrent)
          setLive((last) => ({ overview, history: extendHistory(last.history, last.overview, overview) }));
      } catch (caught) {
        const error = caught as RequestError;
        if (isCurrent) setLive((last) => ({ ...last, error }));
        if (error.status === 401) return;
      }
      if (isCurrent) timer = setTimeout(() => void poll(), POLL_MS);
    };
    void poll();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [round]);

  return { ...live, refresh: () => setRound((last) => last + 1) };
}
