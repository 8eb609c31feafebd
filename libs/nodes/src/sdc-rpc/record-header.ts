import { createHash } from 'node:crypto';
import { type Json, JsonObject, parseJson, stringifyJson } from '@dataflow-host/pipeline';
import type { RecordSource } from '../records/origin';
import { isoTime } from './field-decoding';

/** A header takes no members of ours, so what it has no place for travels among the attributes in `values`. */
const VERSION_ATTRIBUTE = 'dataflow.version';
const LINE_ATTRIBUTE = 'dataflow.line';
const ERROR_ATTRIBUTE = 'dataflow.error';

export interface Header {
  readonly [member: string]: unknown;
  readonly values?: Readonly<Record<string, unknown>> | null;
}

/** A record as it travels: of an error record, `error` moves into the header. */
export function toWire(
  record: Json,
  sender: string,
  index: number,
  source: RecordSource | undefined,
): { header: Header; value: Json } {
  const values = source
    ? { file: source.file, [VERSION_ATTRIBUTE]: source.version, [LINE_ATTRIBUTE]: `${source.line}` }
    : {};
  const sourceId = source ? `${source.file}::${source.line}` : `${sender}::${index}`;
  const header = { stageCreator: sender, sourceId, values };
  const error = errorOf(record);
  if (!error) return { header, value: record };
  const text = (member: string): string | undefined => textOf(error.get(member));
  return {
    header: {
      ...header,
      values: { ...values, [ERROR_ATTRIBUTE]: stringifyJson(error) },
      errorCode: text('code'),
      errorMessage: text('message'),
      errorStage: text('node'),
      errorStageLabel: text('description'),
      // Data Collector keeps the pipeline's name only together with this.
      errorDataCollectorId: 'dataflow-host',
      errorPipelineName: text('pipeline'),
      errorTimestamp: Date.parse(text('time') ?? '') || 0,
    },
    value: (record as JsonObject).get('record')!,
  };
}

/** The record, or `{record, error}` if the header tells of an error. */
export function fromWire(header: Header, value: Json): Json {
  if (typeof header.errorCode !== 'string') return value;
  return JsonObject.of({ record: value, error: ownError(header) ?? foreignError(header, value) });
}

export function sourceIn({ values }: Header): RecordSource | undefined {
  const { file, [VERSION_ATTRIBUTE]: version, [LINE_ATTRIBUTE]: written } = values ?? {};
  const line = Number(textOf(written));
  const isWhole = typeof file === 'string' && typeof version === 'string' && Number.isSafeInteger(line);
  return isWhole ? { file, version, line } : undefined;
}

function errorOf(record: Json): JsonObject | undefined {
  if (!(record instanceof JsonObject) || record.keys.length !== 2 || record.keys[0] !== 'record')
    return undefined;
  const error = record.get('error');
  return error instanceof JsonObject && typeof error.get('code') === 'string' ? error : undefined;
}

function ownError({ values, errorCode }: Header): Json | undefined {
  const text = textOf(values?.[ERROR_ATTRIBUTE]);
  const error = text && parseJson(text);
  // A Data Collector on the way may have failed the record anew.
  return error instanceof JsonObject && error.get('code') === errorCode ? error : undefined;
}

function foreignError(header: Header, value: Json): Json {
  const { errorPipelineName, errorStage, sourceId, errorCode } = header;
  const identity = JSON.stringify([errorPipelineName, errorStage, sourceId, errorCode, stringifyJson(value)]);
  return JsonObject.of({
    id: createHash('sha256').update(identity).digest('hex').slice(0, 32),
    code: textOf(errorCode),
    message: textOf(header.errorMessage),
    pipeline: textOf(errorPipelineName),
    node: textOf(errorStage),
    description: textOf(header.errorStageLabel),
    time: isoTime(header.errorTimestamp),
    file: textOf(header.values?.file),
  });
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
