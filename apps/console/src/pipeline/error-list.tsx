import type { Activity, ErrorView } from '@host-api';
import { useState } from 'preact/hooks';
import { pipelinePath } from '../api/client';
import { useResource } from '../api/use-resource';
import { replicaName } from '../status/fleet';
import { useFleet } from '../status/use-fleet';
import { DetailLink } from '../ui/detail-link';
import { DocumentView } from '../ui/document-view';
import { Entry } from '../ui/entry';
import { Facts } from '../ui/facts';
import { latestOf, moment, nodeLabel } from '../ui/format';
import { Loaded } from '../ui/notices';

const FATES: Record<ErrorView['fate'], string> = {
  'error-pipeline': 'Sent to the error pipeline',
  'set-aside': 'Set aside',
  redelivery: 'Kept for another attempt',
  caller: 'Reported to the caller',
};

const keyOf = ({ replica, sequence }: ErrorView) => `${replica} ${sequence}`;

export function ErrorList({ id, activity: { records, runs } }: { id: string; activity: Activity }) {
  // The list stands still while a record is open, or new errors would push it out from under the reader.
  const [open, setOpen] = useState<{ key: string; list: readonly ErrorView[] }>();
  const resource = useResource<readonly ErrorView[]>(
    pipelinePath(id, 'errors'),
    `${records.error} ${runs.failed}`,
  );
  return (
    <Loaded
      resource={{ ...resource, data: open?.list ?? resource.data }}
      empty="No record has failed since the replicas started."
    >
      {(list) => (
        <>
          <p class="hint">
            {latestOf(list.length, records.error, 'error record')}, newest first.
            {open && ' The list stands still while a record is open.'}
          </p>
          <ul class="entries" aria-label="Error records">
            {list.map((error) => {
              const key = keyOf(error);
              return (
                <Entry
                  key={key}
                  when={moment(error.time)}
                  title={error.message}
                  note={error.businessKey ?? error.node?.type}
                  isOpen={open?.key === key}
                  onToggle={() => setOpen(open?.key === key ? undefined : { key, list })}
                >
                  <ErrorDetail pipeline={id} error={error} />
                </Entry>
              );
            })}
          </ul>
        </>
      )}
    </Loaded>
  );
}

function ErrorDetail({ pipeline, error }: { pipeline: string; error: ErrorView }) {
  const { overview } = useFleet();
  const { message, code, node, file, line, runId, replica, businessKey, fate, record } = error;
  const facts = {
    Cause: message,
    Code: code,
    Node: node && nodeLabel(node),
    Source: [file, line && `line ${line}`].filter(Boolean).join(', '),
    'Business key': businessKey,
    Run: runId,
    Replica: replica && replicaName(overview, replica),
    Fate: FATES[fate],
  };
  return (
    <>
      <div>
        <Facts facts={facts} />
        <div class="buttons">
          {fate === 'set-aside' && (
            <DetailLink class="button" to={{ pipeline, tab: 'set-aside' }}>
              Go to the set-aside messages to replay it
            </DetailLink>
          )}
          {businessKey && (
            <DetailLink class="button" to={{ pipeline, find: businessKey }}>
              Follow this key
            </DetailLink>
          )}
        </div>
      </div>
      <div>
        <DocumentView document={record} />
      </div>
    </>
  );
}
