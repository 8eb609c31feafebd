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
