import { inAnyCase, setOfCharacter, SHORTHANDS } from './character-sets';

const NAMED_CHARACTERS: Partial<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** Moves through a .NET pattern, and reads those parts of it that match one character. */
export class PatternReader {
  private at = 0;

  constructor(private readonly pattern: string) {}

  get isAtEnd(): boolean {
    return this.at === this.pattern.length;
  }

  /** Moves past `token`, a sticky expression, if it comes next. */
  take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.pattern);
    if (match) this.at = token.lastIndex;
    return match;
  }

  fail(reason: string): never {
    throw new Error(`${reason} at position ${this.at}`);
  }

  /** A character, an escape or a class, as a set. */
  set(ignoresCase: boolean): string {
    if (this.take(/\[/y)) return this.characterClass(ignoresCase);
    const shorthand = this.shorthand();
    if (shorthand) return shorthand;
    const set = setOfCharacter(this.character());
    return ignoresCase ? inAnyCase(set) : set;
  }

  private characterClass(ignoresCase: boolean): string {
    const negation = this.take(/\^/y) ? '^' : '';
    let shorthands = '';
    let ranges = '';
    let subtracted = '';
    // A `]` in first place is an ordinary character.
    do {
      const shorthand = this.shorthand();
      if (shorthand) shorthands += shorthand;
      else ranges += this.range();
      if (this.take(/-\[/y)) subtracted = `--${this.characterClass(ignoresCase)}`;
      if (this.isAtEnd) this.fail("']' is missing");
    } while (!this.take(/\]/y));
    return `[[${negation}${shorthands}${ignoresCase ? inAnyCase(`[${ranges}]`) : ranges}]${subtracted}]`;
  }

  private range(): string {
    const first = this.character();
    if (!this.take(/-(?![[\]])/y)) return setOfCharacter(first);
    const last = this.character();
    if (last.codePointAt(0)! < first.codePointAt(0)!) this.fail('a range is in reverse order');
    return `${setOfCharacter(first)}-${setOfCharacter(last)}`;
  }

  private shorthand(): string | undefined {
    const category = this.take(/\\[pP]\{[LMNPSZC][a-z]?\}/y)?.[0];
    return category ?? SHORTHANDS[this.take(/\\([wds])/iy)?.[1] ?? ''];
  }

  private character(): string {
    const plain = this.take(/[^\\]/uy) ?? this.take(/\\([^\p{L}\p{N}_])/uy);
    if (plain) return plain[1] ?? plain[0];
    const [, hex, unit, octal, control, name] =
      this.take(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|([0-7]{1,3})|c([a-zA-Z])|([abefnrtv]))/y) ??
      this.fail('an escape is unknown or not supported');
    if (name) return NAMED_CHARACTERS[name]!;
    if (control) return String.fromCharCode(control.charCodeAt(0) % 32);
    return String.fromCharCode(octal ? parseInt(octal, 8) : parseInt((hex ?? unit)!, 16));
  }
}
