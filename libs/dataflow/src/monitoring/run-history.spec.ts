import { type Json, JsonArray } from '@dataflow-host/pipeline';
import { RunHistory } from './run-history';
import { secrets } from './secrets';

it('keeps the last hundred errors of a flood, numbered through and masked', () => {
  secrets.add('a-secret-of-this-test');
  const history = new RunHistory();
  const add = (runId: string, count: number) =>
    history.addErrors(
      runId,
      Array.from({ length: count }, (_, line) => ({
        code: 'BAD',
        message: 'bad',
        record: 'a-secret-of-this-test',
        line,
      })),
      'error-pipeline',
    );
  add('first', 70);
  expect(history.errors).toHaveLength(70);
  add('second', 150);
  add('third', 2);
  const { errors } = history;
  expect(errors).toHaveLength(100);
  expect([errors[0], errors[99]]).toMatchObject([
    { sequence: 222, runId: 'third', line: 1, record: { text: '"***"' } },
    { sequence: 123, runId: 'second', line: 52 },
  ]);
});

it('keeps the error of a record that is too large to be written', () => {
  let record: Json = 'x'.repeat(100_000);
  for (let level = 0; level < 20; level++) record = JsonArray.of([record, record]);
  const history = new RunHistory();
  history.addErrors('run', [{ code: 'BAD', message: 'bad', record }], 'caller');
  expect(history.errors).toMatchObject([{ code: 'BAD', record: { text: '', isTruncated: true } }]);
});
