import type { ErrorView, NodeName, ReplicaFigures } from '@host-api';
import { useState } from 'preact/hooks';
import { pipelinePath } from '../api/client';
import { useResource } from '../api/use-resource';
import { linkTo } from '../shell/route';
import { DocumentView } from '../ui/document-view';
import { Entry } from '../ui/entry';
import { Facts } from '../ui/facts';
import { moment } from '../ui/format';
import { Loaded } from '../ui/notices';

const FATES: Record<ErrorView['fate'], string> = {
  'error-pipeline': 'Sent to the error pipeline',
  'set-aside': 'Set aside',
  redelivery: 'Waits for another attempt',
  caller: 'Reported to the caller',
};

export const nodeLabel = ({ id, type, description }: NodeName) =>
  `${id} ${type}${description ? `: ${description}` : ''}`;

export function ErrorList({ id, figures: { records, runs } }: { id: string; figures: ReplicaFigures }) {
  // The list stands still while a record is open, or new errors would push it out from under the reader.
  const [open, setOpen] = useState<{ sequence: number; list: ErrorView[] }>();
  const resource = useResource<ErrorView[]>(
    pipelinePath(id, 'errors'),
    `${records.error} ${runs.failed} ${runs.succeeded}`,
  );
  const list = open?.list ?? resource.data;
  return (
    <Loaded
      resource={{ ...resource, data: list }}
      empty="No record has failed on this replica since it started."
    >
      {(errors) => (
        <>
          <p class="hint toolbar">
            The latest on this replica, newest first.
            {open && ' The list stands still while a record is open.'}
          </p>
          <ul class="entries" aria-label="Error records">
            {errors.map(({ sequence, time, message, code, node, file, line, runId, fate, record }) => (
              <Entry
                key={sequence}
                when={moment(time)}
                title={message}
                note={node?.type}
                isOpen={open?.sequence === sequence}
                onToggle={() => setOpen(open?.sequence === sequence ? undefined : { sequence, list: list! })}
              >
                <div>
                  <Facts
                    facts={{
                      Cause: message,
                      Code: code,
                      Node: node && nodeLabel(node),
                      Source: [file, line && `line ${line}`].filter(Boolean).join(', '),
                      Run: runId,
                      Fate: FATES[fate],
                    }}
                  />
                  {fate === 'set-aside' && (
                    <a class="button" href={linkTo(id, 'set-aside')}>
                      Go to the set-aside messages to replay it
                    </a>
                  )}
                </div>
                <div>
                  <DocumentView document={record} />
                </div>
              </Entry>
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}
