import { toLower, toUpper } from '../letter-case';

// A set is the source of a JavaScript pattern, under the `v` flag, that matches exactly one character.

export const ANY = String.raw`[\s\S]`;
export const WORD = String.raw`[\p{L}\p{Mn}\p{Nd}\p{Pc}]`;

/** .NET's `\w`, `\d` and `\s` know all of Unicode. */
export const SHORTHANDS: Partial<Record<string, string>> = {
  w: WORD,
  W: `[^${WORD}]`,
  d: String.raw`\p{Nd}`,
  D: String.raw`\P{Nd}`,
  s: String.raw`\p{White_Space}`,
  S: String.raw`\P{White_Space}`,
};

export function setOfCharacter(char: string): string {
  return `\\u{${char.codePointAt(0)!.toString(16)}}`;
}

let alphabet: string | undefined;
let casedLetters: string | undefined;

/** Unicode's first two planes and the first letter of the third. Later planes add no new kind of character. */
function everyCharacter(): string {
  return (alphabet ??= Array.from({ length: 0x20001 }, (_, code) => String.fromCodePoint(code)).join(''));
}

export function overlap(some: readonly string[], others: readonly string[]): boolean {
  if (some.length === 0 || others.length === 0) return false;
  return new RegExp(`[[${some.join('')}]&&[${others.join('')}]]`, 'v').test(everyCharacter());
}

/** Adds the other case of each letter, since JavaScript cannot ignore case in only a part of a pattern. */
export function inAnyCase(set: string): string {
  casedLetters ??= everyCharacter()
    .slice(0, 0x10000)
    .replace(/\P{Changes_When_Casemapped}/gu, '');
  const members = new Set(casedLetters.match(new RegExp(set, 'gv')));
  const otherCases = [...members].flatMap((letter) => [toLower(letter), toUpper(letter)]);
  const added = otherCases.filter((letter) => !members.has(letter));
  return `[${set}${added.map(setOfCharacter).join('')}]`;
}
