import { useRef, useState } from 'preact/hooks';

/** An action may end between the two taps of a double tap, when another button has come under the finger. */
const SHORTEST_BUSY_MS = 500;

export interface Action<T> {
  readonly isBusy: boolean;
  readonly result?: T;
  readonly error?: string;
  readonly run: (work: () => Promise<T>) => void;
}

/** Runs what a button asks for, one at a time, and keeps its last outcome. */
export function useAction<T>(): Action<T> {
  const [outcome, setOutcome] = useState<{ result?: T; error?: string }>({});
  const [isBusy, setBusy] = useState(false);
  // State changes only with the next render, which a second click can beat.
  const isRunning = useRef(false);
  const run = (work: () => Promise<T>) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    setOutcome({});
    const done = work().then(
      (result) => setOutcome({ result }),
      ({ message }: Error) => setOutcome({ error: message }),
    );
    void Promise.all([done, new Promise((resolve) => setTimeout(resolve, SHORTEST_BUSY_MS))]).then(() => {
      isRunning.current = false;
      setBusy(false);
    });
  };
  return { ...outcome, isBusy, run };
}
