import { useEffect, useRef, useState } from 'preact/hooks';
import { logIn, type RequestError } from '../api/client';
import { count } from '../ui/format';
import { Failure } from '../ui/notices';

/** Servers and proxies refuse longer headers, some by closing the connection. */
const LONGEST_TOKEN = 8000;

export function TokenForm({ onAccepted }: { onAccepted: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const refusals = useRef(0);
  const [error, setError] = useState<string>();
  useEffect(() => input.current?.focus(), []);

  const submit = (event: Event) => {
    event.preventDefault();
    const token = input.current!.value.trim();
    input.current!.select();
    if (token.length > LONGEST_TOKEN)
      return setError(`That is too long for a token: ${count(token.length, 'character')}.`);
    if (/[^!-~]/.test(token)) return setError('A token is one word of ASCII characters.');
    logIn(token).then(onAccepted, ({ status, message }: RequestError) => {
      if (status !== 401) return setError(message);
      setError(
        `The host refused that token${++refusals.current > 1 ? ` too (attempt ${refusals.current})` : ''}.`,
      );
    });
  };
  return (
    <form onSubmit={submit}>
      <p class="hint">
        This host wants the token that it was given in <code>DATAFLOW_TOKEN</code> or{' '}
        <code>DATAFLOW_TOKEN_FILE</code>. It is kept for this browser tab only.
      </p>
      <label>
        Token
        <input ref={input} type="password" required autocomplete="current-password" />
      </label>
      <Failure message={error} />
      <button class="primary">Open the console</button>
    </form>
  );
}
