import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { messageOf } from '@dataflow-host/common';
import type { Options } from 'amqplib';
import { TransportError } from './errors';
import { fieldReader, isPlainObject, type PlainObject, textOrUndefined } from './fields';
import type { MessageTypes } from './message-type';
import { withQuotedText } from './quote-text';

export const CONTENT_TYPE = 'application/vnd.masstransit+json';
export const TRACE_HEADER = 'MT-Activity-Id';

export interface Envelope {
  readonly messageType: readonly string[];
  readonly message: PlainObject;
  readonly headers: PlainObject;
  readonly messageId?: string;
  readonly requestId?: string;
  readonly correlationId?: string;
  readonly conversationId?: string;
  readonly initiatorId?: string;
  readonly responseAddress?: string;
  readonly faultAddress?: string;
}

export interface OutgoingMessage {
  readonly types: MessageTypes;
  /** The message as JSON text, so that a caller can build it without a detour through objects. */
  readonly json: string;
  /** A member to add to `json`, which must have others: the quick way to send a long text. */
  readonly text?: { readonly name: string; readonly value: string | null };
  readonly headers?: PlainObject;
}

/** What ties a message to a conversation. */
export interface Correlation {
  readonly messageId?: string;
  readonly requestId?: string;
  readonly conversationId?: string;
  readonly correlationId?: string;
  readonly initiatorId?: string;
  readonly responseAddress?: string;
}

/** A message as the broker sees it. */
export interface Frame {
  readonly content: Buffer;
  readonly properties: Options.Publish;
}

/** Leaves out what MassTransit does not need: every byte is copied, stored and parsed again. */
export function writeEnvelope({ types, json, text, headers }: OutgoingMessage, ids: Correlation = {}): Frame {
  const messageId = ids.messageId ?? randomUUID();
  let head = `{"messageId":"${messageId}","conversationId":`;
  head += ids.conversationId ? JSON.stringify(ids.conversationId) : `"${messageId}"`;
  if (ids.correlationId) head += `,"correlationId":${JSON.stringify(ids.correlationId)}`;
  if (ids.initiatorId) head += `,"initiatorId":${JSON.stringify(ids.initiatorId)}`;
  if (ids.requestId) head += `,"requestId":${JSON.stringify(ids.requestId)}`;
  if (ids.responseAddress) head += `,"responseAddress":${JSON.stringify(ids.responseAddress)}`;
  if (headers) head += `,"headers":${JSON.stringify(headers)}`;
  head += `,"sentTime":"${now()}","messageType":${types.json},"message":`;
  const trace = headers?.[TRACE_HEADER];
  return {
    content: text ? withMember(head + json.slice(0, -1), text) : Buffer.from(`${head}${json}}`),
    // MassTransit starts its receive activity before it reads the body.
    properties: {
      contentType: CONTENT_TYPE,
      messageId,
      headers: trace ? { [TRACE_HEADER]: trace } : undefined,
    },
  };
}

function withMember(unclosed: string, { name, value }: NonNullable<OutgoingMessage['text']>): Buffer {
  const before = `${unclosed},"${name}":`;
  return value === null ? Buffer.from(`${before}null}}`) : withQuotedText(before, value, '}}');
}

const clock = { ms: 0, text: '' };

function now(): string {
  const ms = Date.now();
  if (ms !== clock.ms) Object.assign(clock, { ms, text: new Date(ms).toISOString() });
  return clock.text;
}

const envelopeFields = fieldReader(
  'messageType',
  'message',
  'headers',
  'messageId',
  'requestId',
  'correlationId',
  'conversationId',
  'initiatorId',
  'responseAddress',
  'faultAddress',
  'sentTime',
);

export function readEnvelope(content: Buffer, contentType?: string): Envelope {
  if (contentType && contentType !== CONTENT_TYPE) checkContentType(contentType);
  const body = parseBody(content);
  const fields = isPlainObject(body) ? envelopeFields(body) : {};
  const { messageType, message, headers } = fields;
  if (!Array.isArray(messageType) || !messageType.every((urn) => typeof urn === 'string')) {
    throw unreadable('The body is no MassTransit envelope: it has no "messageType" list');
  }
  if (!isPlainObject(message)) throw unreadable('The envelope has no "message" object');
  return {
    messageType,
    message,
    headers: isPlainObject(headers) ? headers : {},
    messageId: textOrUndefined(fields.messageId),
    requestId: textOrUndefined(fields.requestId),
    correlationId: textOrUndefined(fields.correlationId),
    conversationId: textOrUndefined(fields.conversationId),
    initiatorId: textOrUndefined(fields.initiatorId),
    responseAddress: textOrUndefined(fields.responseAddress),
    faultAddress: textOrUndefined(fields.faultAddress),
  };
}

export function unreadable(message: string): TransportError {
  return new TransportError('UNREADABLE', message);
}

function checkContentType(contentType: string): void {
  if (/^\s*application\/(vnd\.masstransit\+)?json\s*(;|$)/i.test(contentType)) return;
  throw unreadable(`The content type is ${JSON.stringify(contentType)}, not ${CONTENT_TYPE}`);
}

function parseBody(content: Buffer): unknown {
  if (!isUtf8(content)) throw unreadable('The body is not JSON: it is not UTF-8 text');
  const byteOrderMark = content[0] === 0xef && content[1] === 0xbb && content[2] === 0xbf;
  try {
    return JSON.parse(content.toString('utf8', byteOrderMark ? 3 : 0));
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw unreadable(`The body is not JSON${place ? ` (${place})` : ''}`);
  }
}
