import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runWith, startRepository } from './stand-in';

const ID = '0f0000000000000000000001';
const TIME = '2026-03-01T08:00:00.12Z';
const FOUND = `"rtId":"${ID}","ckTypeId":"Farm/Pump","modOperation":1,"a":{"Name":"north","Flow":5.0,"Seen":"${TIME}","Place":{"CkRecordId":"Farm/Place","Attributes":{"City":"Linz"}}}`;
const named = (name, rest = '"rtId":"NEW","modOperation":0,"ckTypeId":"Farm/Pump","a":{}') =>
  `{"n":"${name}",${rest}}`;
const ALL_NAMED = `{"r":[${named('p1', FOUND)},${named('p2')},${named('p2')},{"n":5},${named('2026-01-01')}]}`;

/** Where this host differs on purpose, by the name of the recording. */
const DIFFERENCES = {
  // Bad input fails. It neither ends the pipeline in silence, nor is it stored as it is or turned into something else.
  'no id': { fails: 'OPTION_MISSING' },
  'kind 7': { fails: 'WRONG_TYPE' },
  'Flow <- "1,5"': { fails: 'WRONG_TYPE' },
  'Flow <- true': { fails: 'WRONG_TYPE' },
  'Count <- 5.5': { fails: 'WRONG_TYPE' },
  'Count <- "x"': { fails: 'WRONG_TYPE' },
  'Count <- 3000000000': { fails: 'WRONG_TYPE' },
  'On <- 1': { fails: 'WRONG_TYPE' },
  'Tags <- "ab"': { fails: 'WRONG_TYPE' },
  // Null is never 0.
  'Codes <- [1,"2",2.5,null]': { fails: 'WRONG_TYPE' },
  // Text from a document is never an expression.
  'Name <- "=epoch()"': { attributes: '{"Name":"=epoch()"}' },
  'Name <- "=x"': { attributes: '{"Name":"=x"}' },
  // Nothing is lost: no part of a second, no name that looks like a date, and no item that a path matches.
  'At <- "2026-08-19T10:11:12.5+02:00"': { attributes: '{"At":"2026-08-19T08:11:12.5+00:00"}' },
  'well known $.r': { output: ALL_NAMED },
  'well known $.r[*]': { output: ALL_NAMED },
  'well known $.r[0]': {
    output: `{"r":[${named('p1', FOUND)},{"n":"p2"},{"n":"p2"},{"n":5},{"n":"2026-01-01"}]}`,
  },
};

/** What the recording's `storeSaw` is in the API's terms. The API cannot store a date in a String, so it stays text. */
const update = (...attributes) => [{ rtId: ID, item: { ckTypeId: 'Farm/Pump', attributes } }];
const [DAY, FLOW] = [
  { attributeName: 'Name', value: '2026-08-19' },
  { attributeName: 'Flow', value: 5 },
];
const INSERT = [{ ckTypeId: 'Farm/Pump', attributes: [{ attributeName: 'Name', value: 'a' }] }];
const DELETE = [{ ckTypeId: 'Farm/Pump', rtId: ID }];
const filter = (attributePath, operator, comparisonValue) => ({ attributePath, operator, comparisonValue });
const SENT = {
  'by type': {
    filter: [
      filter('name', 'EQUALS', '08/19/2026 00:00:00'),
      filter('Count', 'IN', [1, 2]),
      filter('Count', 'EQUALS', null),
      filter('On', 'EQUALS', 'true'),
    ],
  },
  'get or create Pump': { filter: [filter('Name', 'EQUALS', 'a')] },
  'get or create Field': { filter: [filter('Name', 'EQUALS', 'a')] },
  'well known $.r': { filter: [filter('RtWellKnownName', 'IN', ['p1', 'p2', '2026-01-01'])] },
  // Nothing is lost: .NET's ApplyChanges@1 drops the first of the two updates.
  apply1: { step0: update(DAY, FLOW), step1: INSERT },
  apply2: { step0: update(DAY, FLOW), step1: INSERT },
  'date string': { step0: update(DAY) },
  'delete then update': { step0: update(DAY) },
  'update then delete': { step0: DELETE },
  'two deletes': { step0: DELETE },
  'hand written': { step0: update(FLOW) },
};

const recordings = readFileSync(join(__dirname, 'recordings.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Hides the ids and the times that a run makes up, and spells every string one way. */
const steady = (json) =>
  json
    .replace(/"(?:[^"\\]|\\.)*"/g, (text) => JSON.stringify(JSON.parse(text)))
    .replace(/"(?!0f0{20})[\da-f]{24}"/g, '"NEW"')
    .replace(/("RtChangedDateTime":")(?!2026-0[13]-0[12]T0[08]:00:00)[^"]+Z"/g, '$1NOW"');

it('has all the recordings, and lists only those', () => {
  const names = recordings.map(({ name }) => name);
  expect(names).toHaveLength(87);
  expect(names).toEqual(expect.arrayContaining(Object.keys(DIFFERENCES)));
  expect(Object.keys(SENT)).toEqual(recordings.filter(({ storeSaw }) => storeSaw).map(({ name }) => name));
});

it.each(recordings.map((recording) => [recording.name, recording]))('%s', async (name, recording) => {
  const { settings, store, operations } = await startRepository();
  const attributes = { Name: 'north', Flow: 5, Seen: TIME, Place: { City: 'Linz' } };
  store.add('Farm/Pump', attributes, {
    rtId: ID,
    rtWellKnownName: 'p1',
    rtCreationDateTime: TIME,
    rtChangedDateTime: TIME,
    rtVersion: 3,
  });
  // The recorded store gave its one entity whatever the filter.
  const { root } = store;
  const runtime = root.runtime;
  root.runtime = (...args): any => {
    const { runtimeEntities }: any = runtime(...args);
    return {
      runtimeEntities:
        typeof runtimeEntities === 'function' ? ({ ckId }) => runtimeEntities({ ckId }) : runtimeEntities,
    };
  };

  const expected = DIFFERENCES[name] ?? recording;
  const running = runWith(settings, recording.nodes, recording.input);
  if (expected.fails) {
    const code =
      expected.fails === true
        ? expect.stringMatching(/^(?:WRONG_TYPE|UNKNOWN_ATTRIBUTE|BAD_UPDATE)$/)
        : expected.fails;
    return expect(running).rejects.toMatchObject({ code });
  }
  const output = steady(await running);
  if (expected.output) expect(output).toBe(steady(expected.output));
  if (expected.attributes)
    expect(output).toContain(`"RtState":null,"Attributes":${steady(expected.attributes)}},"RtId"`);
  if (SENT[name])
    expect(operations.findLast(({ name }) => name === 'Find' || name === 'Apply').variables).toMatchObject(
      SENT[name],
    );
  if (name.startsWith('apply') || name === 'nothing')
    expect(operations.filter((operation) => operation.name === 'Apply')).toHaveLength(SENT[name] ? 1 : 0);
});
