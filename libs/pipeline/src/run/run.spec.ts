import { getMaxListeners } from 'node:events';
import { Run } from './run';

it('lets any number of rounds wait on its signal, without a leak warning in the log', () => {
  expect(getMaxListeners(new Run({ outside: {} as any }).signal)).toBe(Infinity);
});
