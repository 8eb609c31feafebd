import type { DocumentText, TrialRequest, TrialResult } from '@host-api';
import { useState } from 'preact/hooks';
import { pipelinePath, post } from '../api/client';
import { useAction } from '../api/use-action';
import { DocumentView } from '../ui/document-view';
import { Entry } from '../ui/entry';
import { count, duration } from '../ui/format';
import { Empty, Failure } from '../ui/notices';
import { nodeLabel } from './error-list';

interface Trial {
  input: DocumentText;
  result: TrialResult;
}

export function TrialRun({
  id,
  input,
  onInput,
}: {
  id: string;
  input: string;
  onInput: (text: string) => void;
}) {
  const { run, result: trial, error, isBusy } = useAction<Trial>();
  const start = (event: Event) => {
    event.preventDefault();
    run(async () => ({
      input: { text: input, isTruncated: false },
      result: await post<TrialResult>(pipelinePath(id, 'trial'), { input } satisfies TrialRequest),
    }));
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
            value={input}
            onInput={({ currentTarget }) => onInput(currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && start(event)}
          />
        </label>
        <div class="toolbar">
          <p class="hint">Nothing is sent, written or counted.</p>
          <button class="primary" title="Ctrl+Enter" aria-busy={isBusy}>
            Run trial
          </button>
        </div>
      </form>
      <section aria-label="Trial result">
        <Failure message={error} />
        {trial ? (
          <Steps {...trial} />
        ) : (
          !error && (
            <Empty>
              {isBusy ? 'Running…' : 'The document after each node appears here, with its changes marked.'}
            </Empty>
          )
        )}
      </section>
    </div>
  );
}

function Steps({ input, result: { steps, omittedSteps, output, error, rejected, durationMs } }: Trial) {
  const [open, setOpen] = useState<string | undefined>(
    error ? `step ${steps.findIndex((step) => step.error)}` : 'output',
  );
  const entry = (key: string) => ({
    key,
    isOpen: open === key,
    onToggle: () => setOpen(open === key ? undefined : key),
  });
  /** An inner node sees another document than the node before its parent, so only siblings are compared. */
  const documentBefore = (index: number) => {
    const { id } = steps[index]!.node;
    const previous = id.replace(/\d+$/, (place) => String(+place - 1));
    return id === '1' ? input : steps.slice(0, index).findLast(({ node }) => node.id === previous)?.document;
  };
  return (
    <>
      <Failure message={error} />
      {!error && (
        <p class={rejected.length ? 'notice warning' : 'notice good'} role="status">
          Finished in {duration(durationMs)}
          {rejected.length > 0 && ` with ${count(rejected.length, 'rejected record')}`}.
        </p>
      )}
      <ul class="entries">
        {steps.map((step, index) => (
          <Entry
            {...entry(`step ${index}`)}
            when="After"
            title={nodeLabel(step.node)}
            note={step.error ? 'failed' : duration(step.durationMs)}
          >
            {step.error && <p class="bad toned">{step.error}</p>}
            <DocumentView document={step.document} before={documentBefore(index)} />
          </Entry>
        ))}
        {rejected.map(({ message, node, record }, index) => (
          <Entry {...entry(`rejected ${index}`)} when="Rejected" title={message} note={node?.type}>
            <p class="bad toned">{message}</p>
            <DocumentView document={record} />
          </Entry>
        ))}
        {output && (
          <Entry {...entry('output')} when="Result" title="The final document">
            <DocumentView document={output} before={input} />
          </Entry>
        )}
      </ul>
      {omittedSteps > 0 && <p class="hint">{count(omittedSteps, 'more step')} of inner nodes not shown.</p>}
    </>
  );
}
