import type { TrialRequest, TrialResult } from '@host-api';
import { useState } from 'preact/hooks';
import { pipelinePath, post } from '../api/client';
import { Empty, Failure } from '../ui/notices';
import { trialInputs } from './trial-input';
import { type Trial, TrialReport } from './trial-report';

export function TrialRun({ id }: { id: string }) {
  const [{ trial, error, isBusy }, setState] = useState<{ trial?: Trial; error?: string; isBusy?: boolean }>(
    {},
  );
  const start = (event: Event) => {
    event.preventDefault();
    if (isBusy) return;
    setState({ isBusy: true });
    const input = trialInputs.get(id) ?? '{}';
    post<TrialResult>(pipelinePath(id, 'trial'), { input } satisfies TrialRequest).then(
      (result) => setState({ trial: { input: { text: input, isTruncated: false }, result } }),
      ({ message }: Error) => setState({ error: message }),
    );
  };
  return (
    <div class="trial">
      <form onSubmit={start}>
        <label>
          Input as JSON
          <textarea
            rows={12}
            required
            spellcheck={false}
            value={trialInputs.get(id) ?? '{}'}
            onInput={({ currentTarget }) => trialInputs.set(id, currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && start(event)}
          />
        </label>
        <div class="toolbar">
          <p class="hint">Nothing is sent, written or counted.</p>
          <button class="primary" title="Ctrl+Enter" aria-disabled={isBusy}>
            Run trial
          </button>
        </div>
      </form>
      <section aria-label="Trial result">
        <Failure message={error} />
        {trial && <TrialReport {...trial} />}
        {!trial && !error && (
          <Empty>
            {isBusy ? 'Running…' : 'The document after each node appears here, with its changes marked.'}
          </Empty>
        )}
      </section>
    </div>
  );
}
