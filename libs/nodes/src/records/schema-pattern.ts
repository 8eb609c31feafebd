import { GuardedRegex } from '../values';

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\$/gs;
const ASCII_CLASSES: Readonly<Record<string, string>> = { '\\d': '0-9', '\\w': '0-9A-Za-z_' };

/**
 * A pattern of JSON Schema that no text can make hang. The guard reads .NET's syntax, in which `$` lets a
 * final line feed pass and `\d` and `\w` take any script, so those are spelled out.
 */
export function schemaPattern(pattern: string): GuardedRegex {
  const spelledOut = pattern.replace(TOKEN, (token) => {
    if (token === '$') return '\\z';
    if (token.startsWith('[')) return token.replace(/\\./gs, (escape) => ASCII_CLASSES[escape] ?? escape);
    const members = ASCII_CLASSES[token.toLowerCase()];
    return members ? `[${token in ASCII_CLASSES ? '' : '^'}${members}]` : token;
  });
  return new GuardedRegex(spelledOut, 'pipeline');
}
