import type { Row } from './suite';

const number = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** A Markdown table whose columns line up. */
export function formatTable(rows: Row[]): string {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const columns = headings.map((heading) => {
    const values = rows.map((row) => row[heading] ?? '-');
    const cells = [
      heading,
      ...values.map((value) => (typeof value === 'number' ? number.format(value) : value)),
    ];
    const width = Math.max(3, ...cells.map((cell) => cell.length));
    const isNumeric = values.some((value) => typeof value === 'number');
    const padded = cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
    return padded.toSpliced(1, 0, (isNumeric ? ':' : '').padStart(width, '-'));
  });
  return columns[0]!.map((_, line) => `| ${columns.map((cells) => cells[line]).join(' | ')} |`).join('\n');
}
