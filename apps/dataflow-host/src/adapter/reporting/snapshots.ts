import { secrets } from '@dataflow-host/dataflow';
import { type Json, JsonArray, JsonNumber, JsonObject, stringifyJson } from '@dataflow-host/pipeline';

const LONGEST = 2 ** 20;
const MOST_PER_RUN = 16 * 2 ** 20;

export interface Snapshot {
  /** Always JSON, since older controllers refuse anything else. */
  readonly text: string;
  /** Where secrets were masked, as paths without the leading `$`. */
  readonly redacted: readonly string[];
}

/** Writes the documents of one run for Studio: without secrets, and with a placeholder for what is too large. */
export class Snapshots {
  private readonly known = new Map<Json, Snapshot>();
  private characters = 0;

  of(document: Json): Snapshot {
    if (this.characters > MOST_PER_RUN)
      return placeholder('the documents of this run are too large together');
    const snapshot = this.known.get(document) ?? this.write(document);
    this.known.set(document, snapshot);
    this.characters += snapshot.text.length;
    return snapshot;
  }

  private write(document: Json): Snapshot {
    let text: string;
    try {
      text = stringifyJson(document);
    } catch {
      this.characters = Infinity;
      return placeholder('the document is too large');
    }
    if (text.length > LONGEST) {
      this.characters += text.length;
      return placeholder(`the document has ${text.length} characters, and the limit is ${LONGEST}`);
    }
    const redacted: string[] = [];
    return {
      text: secrets.mask(text) === text ? text : stringifyJson(redact(document, '', redacted)),
      redacted,
    };
  }
}

function placeholder(reason: string): Snapshot {
  return { text: JSON.stringify(`Not shown: ${reason}`), redacted: [] };
}

/** Value by value, since masking the whole text could leave something that is not JSON. */
function redact(value: Json, path: string, redacted: string[]): Json {
  if (value instanceof JsonArray)
    return JsonArray.of(value.items.map((item, index) => redact(item, `${path}[${index}]`, redacted)));
  if (value instanceof JsonObject) {
    return JsonObject.fromEntries(
      value.entries().map(([written, member]) => {
        const key = secrets.mask(written);
        return [key, redact(member, `${path}.${key}`, redacted)];
      }),
    );
  }
  const text = value instanceof JsonNumber ? value.text : value;
  if (typeof text !== 'string' || secrets.mask(text) === text) return value;
  redacted.push(path);
  return secrets.mask(text);
}
