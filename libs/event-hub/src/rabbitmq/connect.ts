import { Bus } from '@dataflow-host/masstransit';
import type { BrokerOptions } from '../contract/hub-options';
import type { PauseStore } from '../contract/pauses';
import { perPipeline } from '../contract/pipeline-key';
import type { Outbox } from '../outbox/outbox';
import { Replicas } from '../replicas/replicas';
import { BrokerCoordination } from './coordination/broker.coordination';
import { OutboxSetAsideStore } from './edge/outbox-set-aside.store';
import { OutboxTransport } from './edge/outbox.transport';
import { BrokerGroupLink } from './replicas/broker-group-link';
import { BrokerPauseStore } from './replicas/broker-pause.store';
import { BrokerSetAsideStore } from './set-aside/broker-set-aside.store';
import { RabbitMqTransport } from './transport/rabbitmq.transport';
import { routesOf } from './wire/routes';

/** The parts of an event hub on RabbitMQ. They share one bus, which closes with the transport. */
export function connectToBroker(
  { instancePrefix, ...broker }: BrokerOptions,
  maxMessageBytes: number,
  lastKnownPauses: PauseStore,
  outbox?: Outbox,
) {
  const connection = { ...broker, name: 'dataflow-host' };
  const bus = new Bus({ ...connection, maxMessageBytes });
  const routes = perPipeline((pipeline) => routesOf(instancePrefix, pipeline));
  const replicas = new Replicas((user) => new BrokerGroupLink(bus, instancePrefix, user));
  // Ordered events are shared with other hosts, so their leases are on the broker even with an outbox.
  const coordination = new BrokerCoordination(bus, routes, connection);
  if (outbox) {
    const setAside = new OutboxSetAsideStore(outbox, maxMessageBytes, bus, routes);
    return {
      transport: new OutboxTransport(
        outbox,
        maxMessageBytes,
        setAside,
        bus,
        routes,
        setAside,
        coordination,
        maxMessageBytes,
      ),
      setAside,
      replicas,
    };
  }
  const setAside = new BrokerSetAsideStore(bus, routes);
  return {
    transport: new RabbitMqTransport(bus, routes, setAside, coordination, maxMessageBytes),
    coordination,
    setAside,
    replicas,
    pauses: new BrokerPauseStore(bus, routes, lastKnownPauses),
  };
}
