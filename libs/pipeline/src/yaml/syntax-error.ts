import type { YAMLError } from 'yaml';

const QUOTE_IT = "Put the value in quotes, as in '...'.";
const LINE_UP = 'Keys of one mapping, and dashes of one list, must line up.';

/** What people most often meant when the parser says this. */
const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  BAD_INDENT: LINE_UP,
  BAD_SCALAR_START: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: "Put a value that holds ': ' in quotes, or check the indentation of the next line.",
  MULTILINE_IMPLICIT_KEY: "A key needs a colon and a blank after it, as in 'name: value'.",
  TAB_AS_INDENT: 'Indent with blanks.',
  TAG_RESOLVE_FAILED: QUOTE_IT,
  UNEXPECTED_TOKEN: 'Check the indentation, and put a value that holds braces, brackets or quotes in quotes.',
};

/** Where in `text` to look, and what to say. */
export function explainSyntaxError(error: YAMLError, text: string): { offset: number; message: string } {
  const [offset] = error.pos;
  const explained = (advice = '', at = offset) => ({
    offset: at,
    message: `Not valid YAML: ${error.message}. ${advice}`.trim(),
  });
  if (!text.trim().includes('\n') && text.includes('\\n'))
    return explained('The text is one line, with \\n written where line breaks belong.');
  if (error.code !== 'MISSING_CHAR') return explained(ADVICE[error.code]);
  // The parser notices an open quote only where the text ends.
  const quote = /^Missing closing (["'])/.exec(error.message)?.[1];
  return quote ? explained('', text.lastIndexOf(quote, offset - 1)) : explained(LINE_UP);
}
