import { appendFileSync, existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../support';
import { numberedCsv, numbersIn, oneTo, readOnce, startTrigger, type TriggerSetup } from './file-trigger';

export interface Place {
  /** An empty folder on this machine, which the trigger reads. */
  directory: string;
  options: object;
  setup?: TriggerSetup;
}

/** Lets the triggers believe that so much more time has passed. */
export function skipTime(seconds: number) {
  const now = jest.isMockFunction(Date.now) ? jest.mocked(Date.now).getMockImplementation()! : Date.now;
  jest.spyOn(Date, 'now').mockImplementation(() => now() + seconds * 1000);
}

/** What holds for a file that is still being written, wherever it lies. */
export function describeGrowingFiles(newPlace: () => Place) {
  describe('a growing file', () => {
    let place: Place;
    let state: Record<string, string>;
    beforeEach(() => {
      place = newPlace();
      state = {};
    });
    afterEach(() => jest.restoreAllMocks());

    const path = () => join(place.directory, 'log.csv');
    const append = (text: string | Buffer) => appendFileSync(path(), text);
    const optionsWith = (more?: object) => ({ ...place.options, finishedAfterSeconds: 60, ...more });
    const follow = (more?: object) => startTrigger(optionsWith(more), { ...place.setup, state });
    const once = (more?: object) => readOnce(optionsWith(more), { ...place.setup, state });

    it.each([3, 20_000])('gives each row once and whole, after %i rows and over a restart', async (rows) => {
      append(`${numberedCsv(rows)}${rows + 1},ha`);
      const first = await follow();
      await waitFor(() => first.records.length === rows);
      append(`lf\r`);
      await waitFor(() => first.records.length === rows + 1);
      append(`\n${rows + 2},"two\n`);
      append(`lines"\n${rows + 3},`);
      await waitFor(() => first.records.length === rows + 2);
      await first.close();

      append('end\n');
      const second = await once();
      const records = [...first.records, ...second.records];
      expect(numbersIn(records)).toEqual(oneTo(rows + 3));
      expect(records.slice(-3).map(({ note }) => note)).toEqual(['half', 'two\nlines', 'end']);
      expect(second.confirmed[0].origin).toEqual({ ...first.confirmed[0].origin, lines: [rows + 5] });
    });

    it('is read although it never settles', async () => {
      append(numberedCsv(1));
      let rows = 1;
      const logger = setInterval(() => append(`${++rows},row\n`), 5);
      const trigger = await follow({ settleSeconds: 0.3 });
      await waitFor(() => trigger.confirmed.length >= 2).finally(() => clearInterval(logger));
      await waitFor(() => trigger.records.length >= rows);
      expect(numbersIn(trigger.records)).toEqual(oneTo(rows));
    });

    it('gives its last line without a line end once it is finished', async () => {
      append('n,note\n1,a\n2,b');
      const trigger = await follow();
      await waitFor(() => trigger.records.length === 1);
      skipTime(61);
      await waitFor(() => trigger.records.length === 2);
      append('\n3,c\n');
      await waitFor(() => trigger.records.length >= 3);
      expect(numbersIn(trigger.records)).toEqual([1, 2, 3]);
    });

    it('with --once, gives that line unless it has grown, and again if it was cut', async () => {
      append('n,note\n1,8');
      expect((await once()).records).toEqual([{ n: '1', note: '8' }]);
      append('4\n2,9');
      expect((await once()).records).toEqual([{ n: '1', note: '84' }]);
      skipTime(61);
      expect((await once()).records).toEqual([{ n: '2', note: '9' }]);
    });

    it.each([3, 20_000])('is read anew if one of its %i rows was corrected as well', async (rows) => {
      append(numberedCsv(rows));
      const trigger = await follow();
      await waitFor(() => trigger.records.length === rows);
      const middle = `${Math.ceil(rows / 2)}`;
      writeFileSync(path(), numberedCsv(rows + 1).replace(`row ${middle}\n`, `fix ${middle}\n`), {
        flag: 'r+',
      });
      await waitFor(() => trigger.records.length > rows);
      skipTime(61);
      await waitFor(() => trigger.records.some(({ note }) => note === `fix ${middle}`));
    });

    it('is read from its start when the logger begins it anew', async () => {
      append(numberedCsv(3));
      await once();
      writeFileSync(path(), 'n,note\n7,and longer than all the rows before it together\n');
      expect(numbersIn((await once()).records)).toEqual([7]);
    });

    it.each(['Archive', 'Delete'])('stays until it is finished: %s', async (afterReading) => {
      append(numberedCsv(1));
      const trigger = await follow({ afterReading });
      await waitFor(() => trigger.records.length === 1);
      append('2,row 2\n');
      await waitFor(() => trigger.records.length === 2);
      expect(readFileSync(path(), 'utf8')).toBe(numberedCsv(2));
      skipTime(61);
      await waitFor(() => !existsSync(path()));
      expect(readdirSync(place.directory)).toEqual(afterReading === 'Archive' ? ['archive'] : []);
    });

    it('does not wait if it was last written long ago', async () => {
      append('n\n1');
      utimesSync(path(), 1000, 1000);
      const trigger = await follow({ afterReading: 'Delete' });
      await waitFor(() => trigger.records.length === 1 && !existsSync(path()));
    });

    it('may be UTF-16, and be cut within a character', async () => {
      const bytes = Buffer.from(`\uFEFF${numberedCsv(9000)}9001,Ċ😀\n`, 'utf16le').swap16();
      append(bytes.subarray(0, -3));
      const trigger = await follow({ encoding: 'utf-16' });
      await waitFor(() => trigger.records.length === 9000);
      append(bytes.subarray(-3));
      await waitFor(() => trigger.records.length === 9001);
      expect(trigger.records.at(-1)).toEqual({ n: '9001', note: 'Ċ😀' });
    });

    it('is not held up by a stray quote', async () => {
      append('n,note\n1,a\n2,"open\n3,c\n4,d\n5,e\n');
      const trigger = await follow();
      await waitFor(() => trigger.records.length === 4);
      expect(trigger.rejected).toMatchObject([{ line: 3, code: 'CSV_UNPARSABLE_ROW' }]);
    });
  });
}
