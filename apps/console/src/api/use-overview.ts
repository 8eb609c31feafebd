import type { Overview } from '@host-api';
import { useEffect, useState } from 'preact/hooks';
import { get, type RequestError } from './client';
import { extendHistory, type History, NO_HISTORY } from './rate-history';

const POLL_MS = 1000;

interface Polled {
  /** The last answer, which outlasts an error. */
  readonly overview?: Overview;
  readonly history: History;
  readonly error?: RequestError;
}

/** Behind a load balancer one replica may be gone while the next answers. */
function readOverview(): Promise<Overview> {
  const read = () => get<Overview>('overview?brief=true');
  return read().catch((error: RequestError) => ((error.status ?? 0) >= 500 ? read() : Promise.reject(error)));
}

/** Follows the host's figures. `refresh` asks at once instead of at the next poll. */
export function useOverview(): Polled & { refresh: () => void } {
  const [polled, setPolled] = useState<Polled>({ history: NO_HISTORY });
  const [round, setRound] = useState(0);

  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    const poll = async () => {
      try {
        const overview = await readOverview();
        if (isCurrent)
          setPolled(({ history }) => ({
            overview,
            history: extendHistory(history, overview, Date.now() / 1000),
          }));
      } catch (caught) {
        const error = caught as RequestError;
        if (isCurrent) setPolled(({ overview }) => ({ overview, history: NO_HISTORY, error }));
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

  return { ...polled, refresh: () => setRound((last) => last + 1) };
}
