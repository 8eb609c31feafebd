import { Char } from './code-units';
import type { Json } from './json';
import { JsonArray } from './json-array';
import { JsonObject } from './json-object';
import { JsonWriter } from './json-writer';
import { partsOf } from './table-array';

/** Compact JSON. What was only carried is copied from the text that it came in. */
export function stringifyJson(value: Json): string {
  const carried = value instanceof JsonObject || value instanceof JsonArray ? value.compactText : undefined;
  if (carried !== undefined) return carried;
  const writer = new TextWriter(value);
  writer.value(value);
  return writer.end();
}

/** Each value as a line of compact JSON, in UTF-8. */
export function jsonLines(values: JsonArray): Buffer[] {
  const writer = new BytesWriter(values);
  for (const part of partsOf(values)) {
    writer.part(part, Char.LineFeed);
    writer.char(Char.LineFeed);
  }
  return writer.end();
}

class TextWriter extends JsonWriter {
  private output = '';

  end(): string {
    this.flush();
    return this.output;
  }

  protected takeBytes(bytes: Buffer, length: number): void {
    this.output += bytes.toString('utf8', 0, length);
  }

  protected takeText(text: string): void {
    this.output += text;
  }
}

class BytesWriter extends JsonWriter {
  private readonly output: Buffer[] = [];

  end(): Buffer[] {
    this.flush();
    return this.output;
  }

  protected takeBytes(bytes: Buffer, length: number): void {
    this.output.push(Buffer.from(bytes.subarray(0, length)));
  }

  protected takeText(text: string): void {
    this.output.push(Buffer.from(text));
  }
}
