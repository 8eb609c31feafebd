import {
  type ConsumeContext,
  type Envelope,
  fieldReader,
  isPlainObject,
  type PlainObject,
  MessageTypes,
  type OutgoingMessage,
  textOrUndefined,
  TRACE_HEADER,
  unreadable,
} from '@dataflow-host/masstransit';
import type { ReplayedDocument } from '../../contract/transport';
import type {
  CommandReply,
  ExecuteReply,
  ExecuteRequest,
  IncomingMessage,
  PipelineAddress,
  PipelineMessage,
} from '../../contract/messages';
import { perPipeline } from '../../contract/pipeline-key';

const NAMESPACE = 'Meshmakers.Octo.Communication.Contracts.MessageObjects';
export const EVENT = `${NAMESPACE}:PipelineDataReceived`;
export const COMMAND = `${NAMESPACE}:PipelineDataCommandRequest`;
export const EXECUTE = `${NAMESPACE}:ExecutePipelineRequest`;
export const TICK =
  'Meshmakers.Octo.Services.Contracts.DistributionEventHub.Messages:PipelineTriggerSchedule';
export const OLDER_TICK = TICK.replace('Services.Contracts', 'Services.Common');
/** Our own stored format. A change that older releases cannot read gets a new name. */
export const DOCUMENT = 'DataFlowHost:SetAsideDocumentV1';

export const REPLAY_HEADER = 'DataFlow-Replay';
const HOPS_HEADER = 'DataFlow-Hops';
const TRACE_STATE_HEADER = 'tracestate';
const BUSINESS_KEY_HEADER = 'DataFlow-Business-Key';
const FINAL_HEADER = 'DataFlow-Failure-Final';
const NOTHING_DONE_HEADER = 'DataFlow-Nothing-Done';
const eventTypes = new MessageTypes(EVENT, `${NAMESPACE}:PipelineData`);
const commandTypes = new MessageTypes(COMMAND);
const commandReplyTypes = new MessageTypes(`${NAMESPACE}:PipelineDataCommandResponse`);
const executeTypes = new MessageTypes(EXECUTE);
const executeReplyTypes = new MessageTypes(`${NAMESPACE}:ExecutePipelineResponse`);
const documentTypes = new MessageTypes(DOCUMENT);

const fieldsOf = fieldReader(
  'tenantId',
  'dataFlowRtId',
  'pipelineRtEntityId',
  'rtId',
  'value',
  'transactionStartedDateTime',
  'externalReceivedDateTime',
  'success',
  'result',
  'errorMessage',
  'pipelineInput',
  'isDryRun',
  'isSuccessStartingExecution',
  'pipelineExecutionId',
  'executionStartTime',
  'kind',
);
const { stringify } = JSON;

const headOf = perPipeline(
  ({ tenantId, dataFlowRtId }) =>
    `{"tenantId":${stringify(tenantId)},"dataFlowRtId":${stringify(dataFlowRtId)},` +
    '"pipelineRtEntityId":{"ckTypeId":"System.Communication/Pipeline","rtId":',
);

function writeData(types: MessageTypes, target: PipelineAddress, message: PipelineMessage): OutgoingMessage {
  const json =
    `${headOf(target)}${stringify(message.senderRtId)}},` +
    `"transactionStartedDateTime":${stringify(message.transactionStarted)},` +
    `"externalReceivedDateTime":${stringify(message.externalReceived)}}`;
  return {
    types,
    json,
    text: { name: 'value', value: message.value },
    headers: {
      [HOPS_HEADER]: message.hops,
      [TRACE_HEADER]: message.traceParent,
      [TRACE_STATE_HEADER]: message.traceState,
      [BUSINESS_KEY_HEADER]: message.businessKey,
    },
  };
}

export const writeEvent = writeData.bind(null, eventTypes);
export const writeCommand = writeData.bind(null, commandTypes);

export function readData(context: ConsumeContext, pipeline: PipelineAddress): IncomingMessage {
  const fields = addressedTo(pipeline, context.envelope.message);
  const sender = isPlainObject(fields.pipelineRtEntityId)
    ? fieldsOf(fields.pipelineRtEntityId).rtId
    : undefined;
  const hops = Number(context.header(HOPS_HEADER));
  return {
    messageId: context.messageId,
    attempt: context.redeliveries + 1,
    isReplay: isReplay(context),
    value: jsonText(fields.value, 'value'),
    senderRtId: textOrUndefined(sender) ?? '',
    transactionStarted: textOrUndefined(fields.transactionStartedDateTime) ?? new Date().toISOString(),
    externalReceived: textOrUndefined(fields.externalReceivedDateTime) ?? null,
    hops: hops > 0 ? hops : 0,
    businessKey: textOrUndefined(context.header(BUSINESS_KEY_HEADER)),
    traceParent: textOrUndefined(context.header(TRACE_HEADER)),
    traceState: textOrUndefined(context.header(TRACE_STATE_HEADER)),
  };
}

export function isReplay(context: ConsumeContext): boolean {
  return context.raw.properties.headers?.[REPLAY_HEADER] === true && context.isFirstDelivery;
}

/** @param isForHost The caller is no .NET adapter, which would not read our headers. */
export function writeCommandReply(reply: CommandReply, isForHost = false): OutgoingMessage {
  const json = reply.success
    ? '{"success":true,"errorMessage":null}'
    : stringify({ success: false, errorMessage: reply.errorMessage });
  return {
    types: commandReplyTypes,
    json,
    text: { name: 'result', value: reply.success ? reply.result : null },
    headers:
      reply.success || !isForHost
        ? undefined
        : { [FINAL_HEADER]: reply.isFinal, [NOTHING_DONE_HEADER]: reply.hasDoneNothing },
  };
}

export function readCommandReply({ message, headers }: Envelope): CommandReply {
  const { success, result, errorMessage } = fieldsOf(message);
  if (success === true) return { success, result: jsonText(result, 'result') };
  return {
    success: false,
    errorMessage: textOrUndefined(errorMessage) ?? 'The reply gave no reason',
    ...(headers[FINAL_HEADER] === true && { isFinal: true }),
    ...(headers[NOTHING_DONE_HEADER] === true && { hasDoneNothing: true }),
  };
}

export function writeExecute({ tenantId }: PipelineAddress, request: ExecuteRequest): OutgoingMessage {
  const json = stringify({ tenantId, pipelineInput: request.input, isDryRun: request.isDryRun });
  return { types: executeTypes, json, headers: { [TRACE_HEADER]: request.traceParent } };
}

/** Leaves out the caller and its token. */
export function readExecute(context: ConsumeContext, pipeline: PipelineAddress): ExecuteRequest {
  const { pipelineInput, isDryRun = null } = addressedTo(pipeline, context.envelope.message);
  // Taking "true" for false would turn a dry run into a real one.
  if (isDryRun !== null && typeof isDryRun !== 'boolean')
    throw unreadable('"isDryRun" must be true or false');
  return {
    input: jsonText(pipelineInput, 'pipelineInput'),
    isDryRun: isDryRun === true,
    traceParent: textOrUndefined(context.header(TRACE_HEADER)),
  };
}

export function writeExecuteReply(reply: ExecuteReply): OutgoingMessage {
  const json = stringify({
    isSuccessStartingExecution: reply.started,
    errorMessage: reply.started ? null : reply.errorMessage,
    pipelineExecutionId: reply.started ? reply.executionId : null,
    executionStartTime: reply.started ? reply.startTime : null,
  });
  return { types: executeReplyTypes, json };
}

export function readExecuteReply({ message }: Envelope): ExecuteReply {
  const fields = fieldsOf(message);
  if (fields.isSuccessStartingExecution !== true) {
    return {
      started: false,
      errorMessage: textOrUndefined(fields.errorMessage) ?? 'The reply gave no reason',
    };
  }
  const executionId = textOrUndefined(fields.pipelineExecutionId) ?? '';
  return { started: true, executionId, startTime: textOrUndefined(fields.executionStartTime) ?? '' };
}

export function writeDocument(kind: ReplayedDocument['kind'], value: string): OutgoingMessage {
  return { types: documentTypes, json: stringify({ kind, value }) };
}

export function readDocument(message: PlainObject): Omit<ReplayedDocument, 'messageId'> {
  const { kind, value } = fieldsOf(message);
  return { kind: kind === 'records' ? kind : 'run', value: jsonText(value, 'value') ?? 'null' };
}

/** The document that a message of any contract carries, if it has one. */
export function payloadOf(message: PlainObject): string | undefined {
  const { value, pipelineInput } = fieldsOf(message);
  return value === null || pipelineInput === null ? 'null' : textOrUndefined(value ?? pipelineInput);
}

/** Refuses a message that names another tenant or DataFlow. */
export function addressedTo(pipeline: PipelineAddress, message: PlainObject) {
  const fields = fieldsOf(message);
  checkId('tenant', fields.tenantId, pipeline.tenantId);
  checkId('DataFlow', fields.dataFlowRtId, pipeline.dataFlowRtId);
  return fields;
}

function checkId(kind: string, given: unknown, ours: string): void {
  if (given === ours || given === undefined || given === null || given === '') return;
  if (textOrUndefined(given)?.toLowerCase() === ours.toLowerCase()) return;
  throw unreadable(`The message is for another ${kind}: ${stringify(given).slice(0, 100)}, not "${ours}"`);
}

function jsonText(value: unknown, field: string): string | null {
  if (typeof value === 'string') return value;
  if (value === undefined || value === null) return null;
  throw unreadable(`"${field}" must be a string that holds JSON, or null`);
}

const ACCESS_TOKEN = /("callerAccessToken"\s*:\s*)"[^"\\]*(?:\\.[^"\\]*)*"?/gi;

/** Works on bytes, so that it also covers a body that cannot be parsed, and changes nothing else. */
export function withoutAccessToken(content: Buffer): Buffer {
  return Buffer.from(content.toString('latin1').replace(ACCESS_TOKEN, '$1null'), 'latin1');
}
