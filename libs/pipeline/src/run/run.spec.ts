import { getMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Run } from './run';

it('lets any number of rounds wait on its signal, without a leak warning in the log', () => {
  expect(getMaxListeners(new Run({ outside: {} as any }).signal)).toBe(Infinity);
});

it('confirms the sends that another round is already waiting for', async () => {
  const run = new Run({ outside: {} as any });
  let confirmFirst!: () => void;
  let pause = run.defer(new Promise((resolve) => (confirmFirst = resolve)));
  while (!pause) pause = run.defer(Promise.resolve());

  const confirmed = jest.fn();
  const confirming = run.confirmSends().then(confirmed);
  await nextTurn();
  expect(confirmed).not.toHaveBeenCalled();
  confirmFirst();
  await Promise.all([pause, confirming]);
  expect(confirmed).toHaveBeenCalled();
});

it('pauses every round that sends while too many sends are under way', async () => {
  const run = new Run({ outside: {} as any });
  let confirm!: () => void;
  const unconfirmed = new Promise<void>((resolve) => (confirm = resolve));
  while (!run.defer(unconfirmed));

  const pause = run.defer(unconfirmed);
  expect(pause).toBeInstanceOf(Promise);
  confirm();
  await pause;
  expect(run.defer(unconfirmed)).toBeUndefined();
});
