import { DataError, type Json, parseJson } from '@dataflow-host/pipeline';
import { charsetOf } from '../shared/charset';
import type { HttpAnswer } from './http-exchange';

export function answerText({ bytes, contentType }: HttpAnswer): string {
  const charset = charsetOf(contentType ?? '');
  try {
    return new TextDecoder(charset, { fatal: true }).decode(bytes);
  } catch {
    throw new DataError('BAD_ANSWER', `The answer is not ${charset} text. Use 'responseFormat: Base64'.`);
  }
}

/** Undefined if the text is not JSON. */
export function jsonIn(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
