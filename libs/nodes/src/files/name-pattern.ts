/** Matches whole names in any letter case. `*` stands for any text and `?` for one character. */
export function namePattern(pattern: string): (name: string) => boolean {
  const [first, ...rest] = pattern
    .normalize()
    .split('*')
    .map((part) => part.replace(/[\\^$.+()[\]{}|]/g, '\\$&').replaceAll('?', '.'));
  const last = rest.pop();
  // Each middle part is taken where it first fits and never tried again, so no name takes long.
  const middle = rest.map((part, i) => `(?=(.*?${part}))(?:\\${i + 1})`).join('');
  const expression = new RegExp(`^${first}${middle}${last === undefined ? '' : `.*${last}`}$`, 'isu');
  return (name) => expression.test(name.normalize());
}
