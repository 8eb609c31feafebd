import type { BrokerFigures, HostView, ReplicaFigures } from '@host-api';
import { count, duration, moment, number } from '../ui/format';
import type { Tone } from '../ui/notices';

function Figure({ name, value, ifAny }: { name: string; value: number; ifAny?: Tone }) {
  return (
    <div class={value > 0 ? ifAny : undefined}>
      <dt>{name}</dt>
      <dd>{number(value)}</dd>
    </div>
  );
}

export function ReplicaGroup({
  host,
  figures: { records, runs, latency },
}: {
  host: HostView;
  figures: ReplicaFigures;
}) {
  const details = [
    count(runs.succeeded + runs.failed, 'run'),
    runs.failed && `${number(runs.failed)} failed`,
    runs.unfinished && `${number(runs.unfinished)} under way`,
    latency && `median ${duration(latency.p50Ms)}, 99th percentile ${duration(latency.p99Ms)}`,
  ];
  return (
    <section aria-label="This replica">
      <h3>
        This replica <span class="hint">records since {moment(host.startedAt)}</span>
      </h3>
      <dl class="figures">
        <Figure name="input" value={records.input} />
        <Figure name="output" value={records.output} />
        <Figure name="error" value={records.error} ifAny="bad" />
        <Figure name="discarded" value={records.discarded} />
      </dl>
      <p class="hint">{details.filter(Boolean).join(' · ')}</p>
    </section>
  );
}

export function BrokerGroup({ host, figures }: { host: HostView; figures?: BrokerFigures }) {
  const [title, scope] =
    host.broker.kind === 'rabbitmq'
      ? ['Broker', 'messages now, for all replicas']
      : ['In-process hub', 'messages now'];
  return (
    <section aria-label={title}>
      <h3>
        {title} <span class="hint">{scope}</span>
      </h3>
      {figures ? (
        <dl class="figures">
          <Figure name="waiting" value={figures.backlog} />
          <Figure name="consumers" value={figures.consumers} />
          <Figure name="set aside" value={figures.setAside} ifAny="warning" />
        </dl>
      ) : (
        <p class="hint">No figures at present.</p>
      )}
    </section>
  );
}
