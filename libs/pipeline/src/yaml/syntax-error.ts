import type { YAMLError } from 'yaml';

const QUOTE_IT = "Put the value in quotes, as in '...'.";
const LINE_UP = 'Keys of one mapping, and dashes of one list, must line up.';

/** A no-break space where YAML needs a blank: at the start, after a dash or after a key. */
export const MISPLACED_NO_BREAK = /^ *(?:-|(?:- +)?[\w$]+:)?\u00a0/m;
export const USE_BLANKS = 'There is a no-break space here, as text copied from a page can have. Use a blank.';

/** Where the parser repeats the text, which may be a password. */
const QUOTED_SOURCE =
  /(?<=characters|token|stream|document|tag|node): .*|(?<=escape sequence) .*|(?<=^The )!\S* /s;

/** What people most often meant when the parser says this. */
const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  BAD_INDENT: LINE_UP,
  BAD_SCALAR_START: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: "Put a value that holds ': ' in quotes, or check the indentation of the next line.",
  MULTILINE_IMPLICIT_KEY: "A key needs a colon and a blank after it, as in 'name: value'.",
  RESOURCE_EXHAUSTION: 'It is nested too deeply.',
  TAB_AS_INDENT: 'Indent with blanks.',
  UNEXPECTED_TOKEN: 'Check the indentation, and put a value that holds braces, brackets or quotes in quotes.',
};

/** Where in `text` to look, and what to say. */
export function explainSyntaxError(error: YAMLError, text: string): { offset: number; message: string } {
  const [offset] = error.pos;
  const explained = (advice = '', at = offset) => ({
    offset: at,
    message: `Not valid YAML: ${error.message.replace(QUOTED_SOURCE, '')}. ${advice}`.trim(),
  });
  if (!text.trim().includes('\n') && text.includes('\\n'))
    return explained('The text is one line, with \\n written where line breaks belong.');
  const fence = text.search(/^```/m);
  if (fence >= 0) return { offset: fence, message: 'Not valid YAML: remove the ``` lines of Markdown.' };
  const noBreak = text.search(MISPLACED_NO_BREAK);
  if (noBreak >= 0) return { offset: noBreak, message: `Not valid YAML. ${USE_BLANKS}` };
  if (error.code !== 'MISSING_CHAR') return explained(ADVICE[error.code]);
  // The parser notices an open quote only where the text ends.
  const quote = /^Missing closing (["'])/.exec(error.message)?.[1];
  return quote ? explained('', text.lastIndexOf(quote, offset - 1)) : explained(LINE_UP);
}
