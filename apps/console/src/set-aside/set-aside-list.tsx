import type { PipelineView, SetAsideView } from '@host-api';
import { useRef, useState } from 'preact/hooks';
import { pipelinePath } from '../api/client';
import { useAction } from '../api/use-action';
import { useResource } from '../api/use-resource';
import { useFleet } from '../status/use-fleet';
import { ActionButton } from '../ui/action-button';
import { Entry } from '../ui/entry';
import { moment, number } from '../ui/format';
import { Failure, Loaded } from '../ui/notices';
import { type Filter, FilterForm } from './filter-form';
import { MessageDetail } from './message-detail';
import { type Outcome, purge, replay } from './set-aside-actions';

const PAGE_SIZE = 25;

export function SetAsideList({ pipeline }: { pipeline: PipelineView }) {
  const { id, name, broker, total } = pipeline;
  const { refresh } = useFleet();
  const [{ filter, offset }, setQuery] = useState<{ filter: Filter; offset: number }>({
    filter: {},
    offset: 0,
  });
  const [open, setOpen] = useState<string>();
  // One more than is shown tells whether there is a next page.
  const query = new URLSearchParams({ ...filter, offset: `${offset}`, limit: `${PAGE_SIZE + 1}` });
  const resource = useResource<SetAsideView[]>(
    pipelinePath(id, `set-aside?${query}`),
    `${broker?.setAside} ${total?.runs.failed}`,
  );
  const turnTo = (offset: number) => setQuery({ filter, offset });
  if (offset > 0 && resource.data?.length === 0) turnTo(offset - PAGE_SIZE);

  const status = useRef<HTMLDivElement>(null);
  const { run, result, error, isBusy } = useAction<Outcome | undefined>();
  const change = (work: () => Promise<Outcome>) =>
    run(() =>
      work().finally(() => {
        // The button that had the focus may be about to go.
        status.current?.focus({ preventScroll: true });
        resource.reload();
        refresh();
      }),
    );

  const isFiltered = Object.keys(filter).length > 0;
  const [all, which] = isFiltered
    ? ['all matches', 'every message that matches the filter']
    : ['all', 'every set-aside message'];
  return (
    <>
      <FilterForm onFilter={(filter) => setQuery({ filter, offset: 0 })} />
      <Loaded
        resource={resource}
        empty={isFiltered ? 'No set-aside message matches.' : 'Nothing is set aside for this pipeline.'}
      >
        {(messages) => {
          const page = messages.slice(0, PAGE_SIZE);
          const hasMore = messages.length > PAGE_SIZE;
          const last = offset + page.length;
          let ofAll = ` of ${number(last)}`;
          if (hasMore)
            ofAll =
              broker && !isFiltered ? ` of ${number(Math.max(broker.setAside, last + 1))}` : ' and more';
          return (
            <>
              <div class="toolbar">
                <p class="hint">
                  {number(offset + 1)} to {number(last)}
                  {ofAll}, oldest first. They are kept until they are replayed or purged.
                </p>
                <div class="buttons">
                  <button disabled={offset === 0} onClick={() => turnTo(offset - PAGE_SIZE)}>
                    Older
                  </button>
                  <button disabled={!hasMore} onClick={() => turnTo(last)}>
                    Newer
                  </button>
                  <ActionButton
                    isBusy={isBusy}
                    question={`Send ${which} to ${name} again?`}
                    onPress={() => change(() => replay(id, { all: true, ...filter }))}
                  >
                    Replay {all}
                  </ActionButton>
                  <ActionButton
                    kind="danger"
                    isBusy={isBusy}
                    question={`Delete ${which} of ${name} for good?`}
                    onPress={() => change(() => purge(id, { all: true, ...filter }))}
                  >
                    Purge {all}
                  </ActionButton>
                </div>
              </div>
              <ul class="entries" aria-label="Set-aside messages">
                {page.map((message) => (
                  <Entry
                    key={message.id}
                    when={message.time ? moment(message.time) : ''}
                    title={message.reason}
                    note={message.kind}
                    isOpen={open === message.id}
                    onToggle={() => setOpen(open === message.id ? undefined : message.id)}
                    action={
                      <ActionButton
                        isBusy={isBusy}
                        onPress={() => change(() => replay(id, { ids: [message.id] }))}
                      >
                        Replay
                      </ActionButton>
                    }
                  >
                    <MessageDetail
                      pipeline={pipeline}
                      message={message}
                      isBusy={isBusy}
                      read={run}
                      change={change}
                    />
                  </Entry>
                ))}
              </ul>
            </>
          );
        }}
      </Loaded>
      <div class="outcome" role="status" ref={status} tabIndex={-1}>
        {result && <p class={`notice ${result.tone}`}>{result.text}</p>}
        <Failure message={error} />
      </div>
    </>
  );
}
