import { useEffect, useRef, useState } from 'preact/hooks';
import { get, LONG_TIMEOUT_MS } from './client';

export interface Resource<T> {
  readonly data?: T;
  readonly error?: string;
  readonly reload: () => void;
}

/** Reads `path`, and again when `version` changes. A slow read is never overtaken by the next. */
export function useResource<T>(path: string, version?: unknown): Resource<T> {
  const [result, setResult] = useState<{ path?: string; data?: T; error?: string }>({});
  const [round, setRound] = useState(0);
  const reads = useRef(Promise.resolve());

  useEffect(() => {
    let isWanted = true;
    reads.current = reads.current.then(async () => {
      if (!isWanted) return;
      await get<T>(path, LONG_TIMEOUT_MS).then(
        (data) => setResult({ path, data }),
        ({ message }: Error) =>
          setResult((last) => ({ ...(last.path === path && last), path, error: message })),
      );
    });
    return () => void (isWanted = false);
  }, [path, version, round]);

  // What was read for another filter or page must not pass for this one's.
  return { ...(result.path === path && result), reload: () => setRound((last) => last + 1) };
}
