import type { Activity, PipelineView } from '@host-api';
import { age, count, duration, number } from '../ui/format';
import type { Tone } from '../ui/notices';

function Figure({ name, value, ifAny }: { name: string; value: number | undefined; ifAny?: Tone }) {
  return (
    <div class={value ? ifAny : undefined}>
      <dt>{name}</dt>
      <dd>{value === undefined ? '?' : number(value)}</dd>
    </div>
  );
}

const Details = ({ parts }: { parts: unknown[] }) => <p class="hint">{parts.filter(Boolean).join(' · ')}</p>;

export function RecordFigures({
  activity: { records, runs, latency },
  replicas,
}: {
  activity: Activity;
  replicas: number;
}) {
  return (
    <section aria-label="Records">
      <h3>
        Records{' '}
        <span class="hint">
          {replicas > 1 ? `on ${replicas} replicas, since each started` : 'since the replica started'}
        </span>
      </h3>
      <dl class="figures">
        <Figure name="input" value={records.input} />
        <Figure name="output" value={records.output} />
        <Figure name="error" value={records.error} ifAny="bad" />
        <Figure name="discarded" value={records.discarded} />
      </dl>
      <Details
        parts={[
          count(runs.succeeded + runs.failed, 'run'),
          runs.failed && `${number(runs.failed)} failed`,
          latency && `median ${duration(latency.p50Ms)}, 99th percentile ${duration(latency.p99Ms)}`,
        ]}
      />
    </section>
  );
}

export function WaitingFigures({ pipeline: { total, broker } }: { pipeline: PipelineView }) {
  const oldest = total?.oldestRunSeconds ?? 0;
  return (
    <section aria-label="Waiting">
      <h3>
        Waiting <span class="hint">messages now</span>
      </h3>
      <dl class="figures">
        <Figure name="queued" value={broker?.backlog} />
        <Figure name="in hand" value={total?.runs.unfinished} />
        <Figure name="redelivery" value={broker && (broker.redelivery ?? 0)} ifAny="warning" />
        <Figure name="set aside" value={broker?.setAside} ifAny="warning" />
      </dl>
      <Details
        parts={[
          broker ? count(broker.consumers, 'consumer') : 'The broker gives no figures at present',
          total?.heldRecords && `${count(total.heldRecords, 'record')} in hand`,
          oldest >= 1 && `the oldest run began ${age(oldest)} ago`,
        ]}
      />
    </section>
  );
}
