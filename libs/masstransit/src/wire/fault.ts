import { randomUUID } from 'node:crypto';
import { hostname, release, type } from 'node:os';
import { codeOf, messageOf } from '@dataflow-host/common';
import { RequestFaultError } from './errors';
import type { Envelope, OutgoingMessage } from './envelope';
import { fieldReader, guidOrUndefined, isPlainObject, type PlainObject, textOrUndefined } from './fields';
import { FAULT_TYPE, faultTypeOf, MessageTypes, typeName } from './message-type';

/** All of a message's headers must fit in one AMQP frame. */
const LONGEST_HEADER = 4000;

/** MassTransit's own header. */
export const REDELIVERY_COUNT = 'MT-Redelivery-Count';
export const HAND_BACK_COUNT = 'Hand-Back-Count';

/** The value of a header that counts, or 0 if it holds anything else. */
export function countIn(headers: PlainObject | undefined, name: string): number {
  const count = Number(headers?.[name]);
  return Number.isSafeInteger(count) && count > 0 ? count : 0;
}

const host = {
  machineName: hostname(),
  processName: 'node',
  processId: process.pid,
  frameworkVersion: process.versions.node,
  operatingSystemVersion: `${type()} ${release()}`,
};

const hostHeaders = {
  'MT-Host-MachineName': host.machineName,
  'MT-Host-ProcessName': host.processName,
  'MT-Host-ProcessId': String(host.processId),
  'MT-Host-FrameworkVersion': host.frameworkVersion,
  'MT-Host-OperatingSystemVersion': host.operatingSystemVersion,
};

function describe(error: unknown) {
  const { name, stack } = (error ?? {}) as Partial<Error>;
  const code = codeOf(error);
  return {
    exceptionType: name ?? 'Error',
    message: messageOf(error),
    stackTrace: stack ?? '',
    code: typeof code === 'string' || typeof code === 'number' ? String(code) : undefined,
  };
}

/** The headers of a message in an `_error` queue. */
export function faultHeaders(error: unknown, inputAddress: string, messageType?: string): PlainObject {
  const { exceptionType, message, stackTrace, code } = describe(error);
  return {
    ...hostHeaders,
    'MT-Reason': 'fault',
    'MT-Fault-ExceptionType': exceptionType,
    'MT-Fault-Message': message.slice(0, LONGEST_HEADER),
    'MT-Fault-StackTrace': stackTrace.slice(0, LONGEST_HEADER),
    'MT-Fault-Timestamp': new Date().toISOString(),
    'MT-Fault-InputAddress': inputAddress,
    'MT-Fault-MessageType': messageType && typeName(messageType).replace(':', '.').slice(0, LONGEST_HEADER),
    'MT-Fault-Code': code?.slice(0, LONGEST_HEADER),
  };
}

/** The headers of a message in a `_skipped` queue. */
export function skippedHeaders(reason: string): PlainObject {
  return {
    ...hostHeaders,
    'MT-Reason': 'dead-letter',
    'MT-Skipped-Message': reason.slice(0, LONGEST_HEADER),
    'MT-Skipped-Timestamp': new Date().toISOString(),
  };
}

/** The further headers of a message that failed more than once, as MassTransit writes them. */
export function attemptHeaders(retries: number, redeliveries: number): PlainObject {
  return {
    'MT-Fault-RetryCount': retries || undefined,
    'MT-Fault-RedeliveryCount': redeliveries || undefined,
  };
}

/** What failures have written on a message. A replay starts afresh without it. */
export function isFailureHeader(name: string): boolean {
  return (
    /^MT-(Reason$|Fault-|Skipped-|Host-)/.test(name) || name === REDELIVERY_COUNT || name === HAND_BACK_COUNT
  );
}

/** Why and when a message was set aside, by this transport or by MassTransit. */
export function readSetAsideHeaders(headers: PlainObject = {}): {
  reason: string;
  time?: string;
  input?: string;
  attempts: number;
} {
  const text = (name: string) =>
    textOrUndefined(headers[`MT-Fault-${name}`] ?? headers[`MT-Skipped-${name}`]);
  return {
    reason: text('Message') ?? textOrUndefined(headers['MT-Reason']) ?? 'unknown',
    time: text('Timestamp'),
    input: text('InputAddress'),
    attempts: countIn(headers, 'MT-Fault-RedeliveryCount') + 1,
  };
}

export function faultMessage(
  error: unknown,
  faulted: Envelope,
  type: string,
  original?: PlainObject,
): OutgoingMessage {
  const { code, ...exception } = describe(error);
  const fault = {
    faultId: randomUUID(),
    faultedMessageId: guidOrUndefined(faulted.messageId),
    timestamp: new Date().toISOString(),
    exceptions: [{ ...exception, source: host.processName, data: code ? { code } : null }],
    host,
    faultMessageTypes: faulted.messageType,
    message: original,
  };
  return { types: new MessageTypes(faultTypeOf(type), FAULT_TYPE), json: JSON.stringify(fault) };
}

const FAULT_URN = /^urn:message:MassTransit:Fault(\[\[|$)/i;
const faultFields = fieldReader('exceptions');
const exceptionFields = fieldReader('message');

export function faultIn({ messageType, message }: Envelope): RequestFaultError | undefined {
  if (!messageType.some((urn) => FAULT_URN.test(urn))) return undefined;
  const { exceptions } = faultFields(message);
  const causes = (Array.isArray(exceptions) ? exceptions : [])
    .filter(isPlainObject)
    .flatMap((exception) => textOrUndefined(exceptionFields(exception).message) ?? []);
  return new RequestFaultError(causes.join('; ') || 'The consumer failed and gave no reason', message);
}
