import { messageOf } from '@dataflow-host/common';
import { JSONPath } from 'jsonpath-plus';
import { JsonArray } from '../document/json-array';
import { toPlainWith } from '../document/plain-json';
import { compareExactly, exactNumber, type Expression } from './filter-comparisons';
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

function compile(expression: string): SafeScript {
  const parts = expression.split(STRING_LITERALS);
  const code = parts.map((part, i) => (i % 2 ? "''" : part)).join('');
  if (!code.includes('@')) throw new Error("a filter must look at '@'");
  if (/@\w|\$/.test(code)) throw new Error("a filter can only look at '@', the member that it tests");
  if (/(?<![\w.])(?!(?:true|false|null|undefined)\b)[a-z_]/i.test(code))
    throw new Error('text in a filter needs quotes');
  if (/(?<![=!<>])=(?!=)/.test(code)) throw new Error("compare with '==', '!=', '<' or '>'");
  if (OTHER_CALL.test(code)) throw new Error(`a filter can only call ${ALLOWED_METHODS.join(', ')}`);
  try {
    const script = new Script(parts.map((part, i) => (i % 2 ? part : part.replaceAll('@', 'item'))).join(''));
    compareExactly(script.ast);
    return script;
  } catch (error) {
    throw new Error(`the filter is malformed (${messageOf(error)})`, { cause: error });
  }
}
