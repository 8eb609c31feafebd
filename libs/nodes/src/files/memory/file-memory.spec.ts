import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  numberedCsv,
  numbersIn,
  oneTo,
  readOnce,
  startTrigger,
} from '../../../../../test/files/file-trigger';
import { TooLargeError } from '@dataflow-host/common';
import { skipTime } from '../../../../../test/files/growing-files.shared-spec';
import { tempFolder, waitFor } from '../../../../../test/support';

const type = 'FromDirectory@1';
let directory: string;
let state: Record<string, string>;
const read = async (more?: object) =>
  numbersIn((await readOnce({ type, directory, ...more }, { state })).records);

beforeEach(() => {
  directory = join(tempFolder({ 'in/a.csv': 'n\n1\n' }), 'in');
  state = {};
});
afterEach(() => jest.restoreAllMocks());

describe('what was read is remembered', () => {
  beforeEach(() => read());

  it('through a mistyped pattern, however long', async () => {
    await read({ filePattern: '*.cvs' });
    skipTime(30 * 86_400);
    await read({ filePattern: '*.cvs' });
    expect(await read()).toEqual([]);
  });

  it('when the folder is moved', async () => {
    renameSync(directory, (directory = `${directory}-moved`));
    expect(await read()).toEqual([]);
  });

  it('while the folder is empty, and for a week after the file alone has gone', async () => {
    rmSync(join(directory, 'a.csv'));
    await read();
    skipTime(8 * 86_400);
    writeFileSync(join(directory, 'b.csv'), 'n\n2\n');
    await read();
    expect(state['fromdirectory-1-page-1']).toContain('a.csv');
    skipTime(8 * 86_400);
    await read();
    expect(state['fromdirectory-1-page-1']).not.toContain('a.csv');
  });
});

it('is not bound by the size of one message', async () => {
  for (const n of oneTo(100)) writeFileSync(join(directory, `${n}.csv`), `n\n${n}\n`);
  const onSave = (_: string, text: string) => {
    if (text.length > 4096) throw new TooLargeError(text.length, 4096);
  };
  expect((await readOnce({ type, directory }, { state, onSave })).records).toHaveLength(101);
  expect(await read()).toEqual([]);
});

it('pauses the trigger while it cannot be saved, and repeats no row', async () => {
  writeFileSync(join(directory, 'a.csv'), numberedCsv(100));
  let isFull = false;
  const onSave = () => {
    if (isFull) throw Object.assign(new Error('no space left on device'), { errno: -28 });
  };
  const onBatch = (_: unknown, number: number) => (isFull ||= number === 2);
  const trigger = await startTrigger({ type, directory, batchSize: 10 }, { state, onSave, onBatch });
  expect(await waitFor(() => trigger.node.outage)).toMatch(/no space left.*Make room in the state folder/);
  isFull = false;
  await waitFor(() => !trigger.node.outage && trigger.records.length >= 100);
  expect(numbersIn(trigger.records)).toEqual(oneTo(100));
});

it.each([
  ['{"version":1,"files":[7]}', 'it is damaged'],
  ['{"vers', 'JSON'],
  ['{"version":3}', 'needs a later release'],
])('that is %s pauses the trigger, and names the remedy', async (text, cause) => {
  state['fromdirectory-1'] = text;
  const trigger = await startTrigger({ type, directory }, { state });
  expect(await waitFor(() => trigger.node.outage)).toMatch(
    new RegExp(`text fromdirectory-1.*${cause}.*delete it`),
  );
  delete state['fromdirectory-1'];
  await waitFor(() => trigger.records.length === 1);
});

it('sets aside the record that keeps killing the process, and no other', async () => {
  writeFileSync(join(directory, 'a.csv'), numberedCsv(50));
  const delivered = new Set<number>();
  for (let deaths = 0; ; deaths++) {
    let stateAtDeath: typeof state | undefined;
    const onBatch = ({ records }) => {
      if (numbersIn(records).includes(25)) stateAtDeath ??= { ...state };
      if (!stateAtDeath) for (const n of numbersIn(records)) delivered.add(n);
    };
    const { rejected } = await readOnce({ type, directory, batchSize: 10 }, { state, onBatch });
    if (stateAtDeath && deaths < 9) state = stateAtDeath;
    else {
      expect([deaths, delivered.size]).toEqual([4, 49]);
      expect(rejected).toMatchObject([{ code: 'PROCESS_DIED', file: 'a.csv', line: 26 }]);
      break;
    }
  }
  expect(JSON.parse(state['fromdirectory-1']!).attempts).toEqual({});
});
