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
