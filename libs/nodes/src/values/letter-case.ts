/** JavaScript maps these by their context, or to two characters. */
const SPECIAL_IN_LOWER = /[İΣ]/;

/** .NET's invariant upper case: one character to one character, so `ß` stays. So does `ı`. */
export function toUpper(text: string): string {
  const upper = text.toUpperCase();
  return upper.length === text.length && !text.includes('ı') ? upper : Array.from(text, upperOf).join('');
}

/** .NET's invariant lower case: one character to one character, with no context. */
export function toLower(text: string): string {
  if (!SPECIAL_IN_LOWER.test(text)) return text.toLowerCase();
  return Array.from(text, (char) => (char === 'İ' ? char : char.toLowerCase())).join('');
}

function upperOf(char: string): string {
  const upper = char.toUpperCase();
  if (upper.length === char.length) return char === 'ı' ? char : upper;
  // Some Greek letters with an iota below have a capital that is a single character.
  const [letter, ...marks] = char.normalize('NFD');
  const capital = (letter!.toUpperCase() + marks.join('')).normalize();
  return marks.includes('\u0345') && capital.length === 1 ? capital : char;
}
