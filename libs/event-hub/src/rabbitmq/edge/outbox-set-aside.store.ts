import type { PipelineAddress } from '../../contract/messages';
import { pipelineKey } from '../../contract/pipeline-key';
import type { Outbox } from '../../outbox/outbox';
import { BrokerSetAsideStore } from '../set-aside/broker-set-aside.store';
import { type SetAsideDocument, writeEntry } from './outbox-entry';

/** Failed runs and error records reach the broker's error queues through the outbox, as events do. */
export class OutboxSetAsideStore extends BrokerSetAsideStore {
  constructor(
    private readonly outbox: Outbox,
    private readonly largestEntry: number,
    ...store: ConstructorParameters<typeof BrokerSetAsideStore>
  ) {
    super(...store);
  }

  override async add(
    target: PipelineAddress,
    document: SetAsideDocument,
    signal?: AbortSignal,
  ): Promise<void> {
    const entry = writeEntry({ kind: 'set-aside', target, document }, this.largestEntry);
    await this.outbox.add(`${pipelineKey(target)} set-aside`, entry, signal);
  }

  /** Takes a document out of the outbox. */
  forward(target: PipelineAddress, document: SetAsideDocument, signal: AbortSignal): Promise<void> {
    return super.add(target, document, signal);
  }
}
