import { useEffect, useRef, useState } from 'preact/hooks';
import { get } from './client';

export interface Resource<T> {
  readonly data?: T;
  readonly error?: string;
  readonly reload: () => void;
}

/** Reads `path`, and again when `version` changes. A slow read is never overtaken by the next. */
export function useResource<T>(path: string, version: unknown): Resource<T> {
  const [result, setResult] = useState<{ data?: T; error?: string }>({});
  const [round, setRound] = useState(0);
  const reads = useRef(Promise.resolve());

  useEffect(() => {
    let isWanted = true;
    reads.current = reads.current.then(async () => {
      if (!isWanted) return;
      await get<T>(path).then(
        (data) => setResult({ data }),
        ({ message }: Error) => setResult(({ data }) => ({ data, error: message })),
      );
    });
    return () => void (isWanted = false);
  }, [path, version, round]);

  return { ...result, reload: () => setRound((last) => last + 1) };
}
