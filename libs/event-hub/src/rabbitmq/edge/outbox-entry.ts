import type { PipelineAddress, PipelineMessage } from '../../contract/messages';
import type { SetAsideStore } from '../../contract/set-aside';
import type { EventStyle } from '../../contract/transport';
import { checkSize } from '../../handlers/direct-requests';

/** Room for the envelope around a message's text. */
const ENVELOPE_BYTES = 1024;

export type SetAsideDocument = Parameters<SetAsideStore['add']>[1];

/** A stored format: version 1 of the outbox holds these as JSON. */
export type OutboxEntry = { readonly target: PipelineAddress } & (
  | {
      readonly kind: 'event';
      readonly id: string;
      readonly style: EventStyle;
      readonly message: PipelineMessage;
    }
  | { readonly kind: 'set-aside'; readonly document: SetAsideDocument }
);

/** Refuses now what could never be sent later. */
export function writeEntry(entry: OutboxEntry, maxMessageBytes: number): string {
  const text = JSON.stringify(entry);
  checkSize(text, maxMessageBytes, ENVELOPE_BYTES);
  return text;
}

export function readEntry(text: string): OutboxEntry {
  return JSON.parse(text) as OutboxEntry;
}
