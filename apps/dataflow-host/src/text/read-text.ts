import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '@dataflow-host/common';
import { UsageError, whyUnreadable } from '@dataflow-host/dataflow';
import { type Json, parseDocument } from '@dataflow-host/pipeline';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A file that holds one setting, without the line break at its end. */
export function readSettingFile(file: string): string {
  try {
    return utf8.decode(readFileSync(file)).replace(/\r?\n$/, '');
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${whyUnreadable(error)}`);
  }
}

/** The JSON in a file or, for `-`, on standard input. Without a file it is `{}`. */
export async function readInput(file: string | undefined, maxDepth: number): Promise<Json> {
  if (file === undefined) return parseDocument(null);
  const name = file === '-' ? 'standard input' : file;
  let text: string;
  try {
    text = utf8.decode(file === '-' ? await buffer(process.stdin) : readFileSync(file));
  } catch (error) {
    if (/^\s*[{[]/.test(file))
      throw new UsageError('--input takes a file. To give the JSON itself, pipe it to --input -');
    throw new UsageError(`Cannot read ${name}: ${whyUnreadable(error)}`);
  }
  if (text.trim() === '') throw new UsageError(`${name} is empty. It must hold JSON, such as {}`);
  try {
    return parseDocument(text, maxDepth);
  } catch (error) {
    throw new UsageError(`${name}: ${messageOf(error)}`);
  }
}
