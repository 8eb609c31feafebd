export enum ExitCode {
  Fine = 0,
  Failed = 1,
  BadUsage = 2,
}

// A reader such as `head` may stop listening, which is not our failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

/** Results go to stdout; all else goes to stderr. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** For long output: waits until a slow reader has taken the text. */
export function printInTurn(text: string): Promise<unknown> {
  return new Promise((done) => process.stdout.write(`${text}\n`, done));
}

export async function flushOutput(): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))),
  );
}

/** Columns of numbers are aligned to the right. */
export function formatTable(
  header: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): string {
  const lines = [header, ...rows];
  const widths = header.map((_, column) =>
    lines.reduce((width, line) => Math.max(width, `${line[column]}`.length), 0),
  );
  const pad = (cell: string | number, column: number): string =>
    typeof rows[0]?.[column] === 'number'
      ? `${cell}`.padStart(widths[column]!)
      : `${cell}`.padEnd(widths[column]!);
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

/** A table of any length, printed a page at a time. Its columns grow where a later page needs it. */
export class StreamedTable {
  private static readonly PAGE_ROWS = 100;
  private rows: (readonly string[])[] = [];
  private hasHeader = false;

  constructor(private header: readonly string[]) {}

  async add(row: readonly string[]): Promise<void> {
    if (this.rows.push(row) === StreamedTable.PAGE_ROWS) await this.flush();
  }

  async flush(): Promise<void> {
    const rows = this.rows.splice(0);
    if (rows.length === 0) return;
    this.header = this.header.map((title, column) =>
      title.padEnd(Math.max(...rows.map((row) => row[column]!.length))),
    );
    const page = formatTable(this.header, rows);
    await printInTurn(this.hasHeader ? page.slice(page.indexOf('\n') + 1) : page);
    this.hasHeader = true;
  }
}
