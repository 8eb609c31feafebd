import { useEffect, useState } from 'preact/hooks';

export type Tab = 'nodes' | 'errors' | 'set-aside' | 'runs' | 'trial';

/** The selection lives in the address, so that it can be shared and the Back button works. */
export function linkTo(pipeline: string, tab?: string): string {
  return `#${new URLSearchParams(tab ? { pipeline, tab } : { pipeline })}`;
}

export function useRoute(): { pipeline?: string; tab?: string } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}
