/** A string, which the end of a truncated text may cut short, an empty container, or a mark. */
const TOKEN = /"(?:[^"\\]|\\.?)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/gs;
const DEEPEST_INDENT = 40;

/** Indents JSON text without parsing it, so that number text and key order stay as they are. */
export function indentJson(text: string): string {
  let depth = 0;
  const newLine = () => '\n' + '  '.repeat(Math.min(Math.max(depth, 0), DEEPEST_INDENT));
  return text.replace(TOKEN, (token) => {
    if (token === '{' || token === '[') {
      depth++;
      return token + newLine();
    }
    if (token === '}' || token === ']') {
      depth--;
      return newLine() + token;
    }
    if (token === ',') return token + newLine();
    if (token === ':') return ': ';
    return token.startsWith('"') ? token : token.replace(/\s/g, '');
  });
}
