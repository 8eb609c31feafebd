import { join, resolve } from 'node:path';
import type { HubOptions } from './contract/hub-options';
import { EventHub } from './event-hub';
import { InProcessTransport } from './in-process/in-process.transport';
import { Outbox } from './outbox/outbox';
import { outboxFolder } from './outbox/outbox-paths';
import { Replicas } from './replicas/replicas';
import { FilePauseStore } from './state-folder/file-pause.store';
import { FileSetAsideStore } from './state-folder/file-set-aside.store';
import { FolderCoordination } from './state-folder/folder.coordination';

/** Never waits for the broker: the transport connects in the background and reports in its `status`. */
export async function createEventHub(options: HubOptions): Promise<EventHub> {
  const { broker, maxMessageBytes, outboxBytes } = options;
  const stateDir = resolve(options.stateDir);
  const local = new FolderCoordination(stateDir);
  const localPauses = new FilePauseStore(stateDir);
  if (!broker) {
    const setAside = new FileSetAsideStore(stateDir);
    return new EventHub(
      new InProcessTransport(setAside, maxMessageBytes),
      local,
      setAside,
      new Replicas(),
      localPauses,
    );
  }
  const { connectToBroker } = await import('./rabbitmq/connect');
  const outbox = outboxBytes ? await Outbox.open(outboxFolder(stateDir), outboxBytes) : undefined;
  // With an outbox the host works without the broker, so leases, pauses and trigger state cannot be there.
  const {
    transport,
    coordination = local,
    setAside,
    replicas,
    pauses = localPauses,
  } = connectToBroker(broker, maxMessageBytes, new FilePauseStore(join(stateDir, 'last-known')), outbox);
  return new EventHub(transport, coordination, setAside, replicas, pauses, outbox);
}
