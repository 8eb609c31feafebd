import { useState } from 'preact/hooks';

/** Runs what a button asks for, one at a time, and keeps its last outcome. */
export function useAction<T>() {
  const [state, setState] = useState<{ isBusy?: boolean; result?: T; error?: string }>({});
  const run = (action: () => Promise<T>) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    action().then(
      (result) => setState({ result }),
      ({ message }: Error) => setState({ error: message }),
    );
  };
  return { ...state, run };
}
