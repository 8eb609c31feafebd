import { styleText } from 'node:util';
import { printable } from '../text/wording';

const COLOURS = { debug: 'gray', info: 'green', warn: 'yellow', error: 'red' } as const;
/** Ids are for searching JSON logs; on a terminal they crowd out the message. */
export const ID_FIELDS = new Set(['runId', 'traceId', 'spanId', 'pipeline', 'pipelineRtId']);

type Entry = { time: string; level: keyof typeof COLOURS; context?: string; msg: string } & Record<
  string,
  unknown
>;

/** A JSON log line as people read it. */
export function textLine(json: string): string {
  const { time, level, context, msg, ...fields } = JSON.parse(json) as Entry;
  const paint = (colour: (typeof COLOURS)[Entry['level']] | 'cyan', text: string): string =>
    process.stderr.isTTY && process.stderr.hasColors()
      ? styleText(colour, text, { validateStream: false })
      : text;
  const extras = Object.entries(fields)
    .filter(([key]) => !ID_FIELDS.has(key))
    .map(([key, value]) => printable(` ${key}=${JSON.stringify(value)}`));
  // Further lines are indented, so that none can pass for an entry of its own.
  const message = msg.split(/\r?\n/).map(printable).join('\n    ');
  const head = [
    paint('gray', time.slice(11, 23)),
    paint(COLOURS[level], level.padEnd(5)),
    paint('cyan', `[${printable(context ?? '')}]`),
  ];
  return `${head.join(' ')} ${message}${paint('gray', extras.join(''))}\n`;
}
