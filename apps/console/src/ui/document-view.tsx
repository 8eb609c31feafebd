import type { DocumentText } from '@host-api';
import { useMemo } from 'preact/hooks';
import { indentJson } from './indent-json';

/** The body of an unreadable message need not be JSON, and is then shown as it came. */
export function readable({ text, isTruncated }: DocumentText): string {
  try {
    if (!isTruncated) JSON.parse(text);
    return /^\s*[[{]/.test(text) ? indentJson(text) : text;
  } catch {
    return text;
  }
}

const withoutComma = (line: string) => line.replace(/,$/, '');

/** @param before Lines that this document lacks are marked as new. */
export function DocumentView({ document, before }: { document: DocumentText; before?: DocumentText }) {
  const content = useMemo(() => {
    if (!before) return readable(document);
    const known = new Set(readable(before).split('\n').map(withoutComma));
    return readable(document)
      .split('\n')
      .map((line) => (known.has(withoutComma(line)) ? `${line}\n` : <mark>{`${line}\n`}</mark>));
  }, [document.text, before?.text]);
  return (
    <>
      <pre class="document" tabIndex={0}>
        {content}
      </pre>
      {document.isTruncated && <p class="hint">Only the start of this document is shown.</p>}
    </>
  );
}
