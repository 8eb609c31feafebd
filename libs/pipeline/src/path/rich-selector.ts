import { messageOf } from '@dataflow-host/common';
import { JSONPath } from 'jsonpath-plus';
import { JsonArray } from '../document/json-array';
import { toPlainWith } from '../document/plain-json';
import { replaceOperators, exactNumber, type Expression } from './filter-operators';
import { everyMember, membersOf, type Selector } from './path-step';

const STRING_LITERALS = /('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")/;
/** Any other method could run a regular expression, and so hang the host on hostile text. */
const ALLOWED_METHODS = [
  'startsWith',
  'endsWith',
  'includes',
  'indexOf',
  'toLowerCase',
  'toUpperCase',
  'trim',
];
const OTHER_CALL = new RegExp(`(?<!\\.(?:${ALLOWED_METHODS.join('|')}))(?<=[\\w$\\])])\\s*\\(`);
const DOTTED_NAMES = /(?<=[@\]])(?:\.[\p{L}\p{N}_]+(?:-+[\p{L}\p{N}_]+)*)+/gu;
const BARE_WORD = /(?<![\p{L}\p{N}_.])(?!(?:true|false|null|undefined)\b)[\p{L}_][\p{L}\p{N}_]*/u;

interface SafeScript {
  readonly ast: Expression;
  runInNewContext(context: object): unknown;
}
const { Script } = (
  JSONPath as unknown as { prototype: { safeVm: { Script: new (code: string) => SafeScript } } }
).prototype.safeVm;

/** `[1:3]`, `[-2:]`, `[::2]`. Not left to `jsonpath-plus`, which takes an end of 0 for no end. */
export function sliceSelector(slice: string): Selector {
  const [start, end, step = 1] = slice.split(':').map((bound) => (bound ? Number(bound) : undefined));
  return (container) =>
    container instanceof JsonArray
      ? everyMember(container)
          .slice(start, end)
          .filter((_, i) => i % step === 0)
      : [];
}

/**
 * A filter beyond OctoMesh's dialect, run by the safe evaluator of `jsonpath-plus`. It only picks members,
 * so their number text and key order stay. Throws if the expression is not acceptable.
 */
export function filterSelector(expression: string): Selector {
  const script = compile(expression);
  const holds = (item: unknown): boolean => {
    try {
      return Boolean(script.runInNewContext({ item }));
    } catch {
      // Such as `@.a.b > 1` on a member without `a`, which is simply no match.
      return false;
    }
  };
  return (container) =>
    membersOf(container).flatMap((member, slot) => (holds(toPlainWith(member, exactNumber)) ? [slot] : []));
}

function compile(written: string): SafeScript {
  const expression = outsideText(written, (code) => code.replace(DOTTED_NAMES, asJavaScript));
  check(
    expression
      .split(STRING_LITERALS)
      .map((part, i) => (i % 2 ? "''" : part))
      .join(''),
  );
  try {
    const script = new Script(outsideText(expression, (code) => code.replaceAll('@', 'item')));
    replaceOperators(script.ast);
    return script;
  } catch (error) {
    throw new Error(`the filter is malformed (${messageOf(error)})`, { cause: error });
  }
}

function outsideText(expression: string, change: (code: string) => string): string {
  return expression
    .split(STRING_LITERALS)
    .map((part, i) => (i % 2 ? part : change(part)))
    .join('');
}

/** A name holds the same characters in a filter as in the rest of a path, which JavaScript's may not. */
function asJavaScript(dottedNames: string): string {
  return dottedNames.replace(/\.([^.]+)/g, (step, name: string) => {
    if (/^[^-]+(?:-\d+)+$/.test(name))
      throw new Error(`write ['${name}'] for a name, or .${name.replaceAll('-', ' - ')} to subtract`);
    return /^[a-z_]\w*$/i.test(name) ? step : `['${name}']`;
  });
}

/** @param code A filter with its texts emptied. */
function check(code: string): void {
  if (code.includes('=~'))
    throw new Error(
      "a filter takes no regular expression ('=~'): call startsWith, endsWith or includes, " +
        "as in @.name.startsWith('a'), or use If@1 with RegexMatch",
    );
  if (!code.includes('@')) throw new Error("a filter must look at '@'");
  if (/@\w|\$/.test(code)) throw new Error("a filter can only look at '@', the member that it tests");
  const word = BARE_WORD.exec(code)?.[0];
  if (word && /^(?:and|or|not|in)$/i.test(word))
    throw new Error(`'${word}' is no operator: combine comparisons with &&, || and !`);
  if (OTHER_CALL.test(code)) throw new Error(`a filter can only call ${ALLOWED_METHODS.join(', ')}`);
  if (word) throw new Error(`write '${word}' in quotes for text, or @.${word} for a member`);
  if (/(?<![=!<>])=(?!=)/.test(code)) throw new Error("compare with '==', '!=', '<' or '>'");
}
