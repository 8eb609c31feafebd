import { useEffect, useRef } from 'preact/hooks';
import { token } from '../api/client';
import { Failure } from '../ui/notices';

export function TokenForm({ wasRefused, onEntered }: { wasRefused: boolean; onEntered: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    token.set(input.current!.value.trim());
    onEntered();
  };
  return (
    <form onSubmit={submit}>
      <p class="hint">
        This host wants the token that it was given in <code>DATAFLOW_TOKEN</code> or{' '}
        <code>DATAFLOW_TOKEN_FILE</code>. It is kept for this browser tab only.
      </p>
      <label>
        Token
        <input
          ref={input}
          type="password"
          required
          pattern="[ -~]+"
          title="Printable ASCII characters"
          autocomplete="current-password"
        />
      </label>
      <Failure message={wasRefused ? 'The host refused that token.' : undefined} />
      <button class="primary">Open the console</button>
    </form>
  );
}
