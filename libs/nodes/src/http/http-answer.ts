import { codeOf } from '@dataflow-host/common';
import { DataError, type Json, parseJson } from '@dataflow-host/pipeline';
import { charsetOf, decodeText } from '../shared/charset';

export interface HttpAnswer {
  readonly status: number;
  readonly bytes: Buffer;
  readonly contentType: string | null;
}

export function answerText({ bytes, contentType }: HttpAnswer): string {
  const charset = charsetOf(contentType ?? '');
  try {
    return decodeText(bytes, charset);
  } catch {
    throw new DataError('BAD_ANSWER', `The answer is not ${charset} text. Use 'responseFormat: Base64'.`);
  }
}

/** Undefined if the text is not JSON. JSON that is too deep or too large is an error, and not text. */
export function jsonIn(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (codeOf(error) === 'NOT_JSON') return undefined;
    throw error;
  }
}
