import type { PipelineView, ReplayRequest, ReplayResult, SetAsideView } from '@host-api';
import { useRef, useState } from 'preact/hooks';
import { pipelinePath, post } from '../api/client';
import { useAction } from '../api/use-action';
import { useResource } from '../api/use-resource';
import { DocumentView, readable } from '../ui/document-view';
import { Entry } from '../ui/entry';
import { Facts } from '../ui/facts';
import { count, moment } from '../ui/format';
import { Failure, Loaded } from '../ui/notices';

interface SetAsideProps {
  pipeline: PipelineView;
  onChanged: () => void;
  onTry: (input: string) => void;
}

export function SetAsideList({ pipeline: { id, name, broker, replica }, onChanged, onTry }: SetAsideProps) {
  const resource = useResource<SetAsideView[]>(
    pipelinePath(id, 'set-aside'),
    `${broker?.setAside} ${replica?.runs.failed}`,
  );
  const [open, setOpen] = useState<string>();
  const status = useRef<HTMLParagraphElement>(null);
  const action = useAction<ReplayResult>();
  const replay = (request: ReplayRequest) =>
    action.run(() =>
      post<ReplayResult>(pipelinePath(id, 'set-aside/replay'), request).finally(() => {
        // The button that had the focus is about to go.
        status.current?.focus();
        resource.reload();
        onChanged();
      }),
    );
  const replayAll = () => confirm(`Send every set-aside message to ${name} again?`) && replay({ all: true });

  return (
    <>
      <p role="status" ref={status} tabIndex={-1} class={action.result ? 'notice good' : undefined}>
        {action.result &&
          `Replayed ${count(action.result.replayed, 'message')}. One that fails again comes back here.`}
      </p>
      <Failure message={action.error} />
      <Loaded resource={resource} empty="Nothing is set aside for this pipeline.">
        {(messages) => (
          <>
            <div class="toolbar">
              <p class="hint">
                {broker && broker.setAside > messages.length
                  ? `The oldest ${messages.length} of ${count(broker.setAside, 'message')}`
                  : 'Oldest first'}
                , from all replicas. They are kept until they are replayed or purged.
              </p>
              <button disabled={action.isBusy} onClick={replayAll}>
                Replay all
              </button>
            </div>
            <ul class="entries" aria-label="Set-aside messages">
              {messages.map(({ id, time, reason, kind, place, value }) => (
                <Entry
                  key={id}
                  when={time ? moment(time) : ''}
                  title={reason}
                  note={kind}
                  isOpen={open === id}
                  onToggle={() => setOpen(open === id ? undefined : id)}
                  action={
                    <button disabled={action.isBusy} onClick={() => replay({ ids: [id] })}>
                      Replay
                    </button>
                  }
                >
                  <div>
                    <Facts facts={{ Cause: reason, 'Kept in': place, Id: id }} />
                    {replica && !value.isTruncated && (
                      <button onClick={() => onTry(readable(value))}>Use as input for a trial run</button>
                    )}
                  </div>
                  <div>
                    <DocumentView document={value} />
                  </div>
                </Entry>
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </>
  );
}
