const MASK = '***';
/** A shorter secret is masked only where it stands alone, or no word would stay readable. */
const SHORTEST_WITHIN_WORDS = 4;
/** Longer secrets, such as private keys, are looked for in pieces, which keeps the pattern shallow. */
const PIECE = /.{1,64}(?:.{1,16}$)?/gsu;
/** JSON within JSON within JSON has up to seven backslashes in an escape. */
const BACKSLASHES = '\\\\{1,7}';

/** Hides known secrets in text, also where they are escaped for JSON or for a URL. */
export class SecretMask {
  private readonly pattern?: RegExp;

  constructor(secrets: readonly string[]) {
    const pieces = new Set(secrets.flatMap((secret) => secret.match(PIECE) ?? []));
    const longestFirst = [...pieces].sort((a, b) => b.length - a.length);
    if (pieces.size > 0) this.pattern = new RegExp(`(?:${longestFirst.map(patternOf).join('|')})`, 'g');
  }

  text(text: string): string {
    return this.pattern ? text.replace(this.pattern, MASK) : text;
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
