import { type Json, JsonArray, JsonNumber, JsonObject } from '@dataflow-host/pipeline';

const MASK = '***';
/** A shorter secret is masked only where it stands alone, or no word would stay readable. */
const SHORTEST_WITHIN_WORDS = 4;
/** Longer secrets, such as private keys, are looked for in pieces, which keeps the pattern shallow. */
const PIECE = /.{1,64}(?:.{1,16}$)?/gsu;
/** JSON within JSON within JSON has up to seven backslashes in an escape. */
const BACKSLASHES = '\\\\{1,7}';

/** Hides known secrets in text, also where they are escaped for JSON or for a URL. */
export class SecretMask {
  private readonly known = new Set<string>();
  private pattern?: RegExp;

  add(secrets: readonly string[]): void {
    const before = this.known.size;
    for (const secret of secrets) for (const piece of secret.match(PIECE) ?? []) this.known.add(piece);
    if (this.known.size === before) return;
    const longestFirst = [...this.known].sort((a, b) => b.length - a.length);
    this.pattern = new RegExp(`(?:${longestFirst.map(patternOf).join('|')})`, 'g');
  }

  text(text: string): string {
    return this.pattern ? text.replace(this.pattern, MASK) : text;
  }

  /** Masks values alone, so that the document keeps its shape and stays JSON. */
  document(value: Json): Json {
    if (!this.pattern) return value;
    if (typeof value === 'string') return this.text(value);
    if (value instanceof JsonNumber) return this.known.has(value.text) ? MASK : value;
    if (value instanceof JsonArray) return JsonArray.of(value.items.map((item) => this.document(item)));
    if (!(value instanceof JsonObject)) return value;
    return JsonObject.ofShape(
      value.shape,
      value.values.map((member) => this.document(member)),
    );
  }
}

function patternOf(secret: string): string {
  // Error messages cut long values short with an ellipsis, which may fall within a secret.
  const pattern = [...secret]
    .map((char, at) => (at < SHORTEST_WITHIN_WORDS ? spellingsOf(char) : `(?:${spellingsOf(char)}|(?=…))`))
    .join('');
  return secret.length < SHORTEST_WITHIN_WORDS ? `(?<![A-Za-z\\d])${pattern}(?![A-Za-z\\d])` : pattern;
}

function spellingsOf(char: string): string {
  if (/[A-Za-z\d]/.test(char)) return char;
  const units = char.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const literal = units.map((hex) => `\\u${hex}`).join('');
  const letter = /^"\\([bfnrt])"$/.exec(JSON.stringify(char))?.[1];
  const spellings = [
    units.map((hex) => `${BACKSLASHES}u${inAnyCase(hex)}`).join(''),
    ...(letter || '"\\/'.includes(char) ? [BACKSLASHES + (letter ?? literal)] : []),
    inAnyCase(Buffer.from(char).toString('hex').replace(/../g, '%$&')),
    ...(char === ' ' ? ['\\+'] : []),
    literal,
  ];
  return `(?:${spellings.join('|')})`;
}

function inAnyCase(hex: string): string {
  return hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}
