import { messageOf } from '@dataflow-host/common';

it.each([
  [new Error('broken'), 'broken'],
  [Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' }), 'ECONNREFUSED'],
  [{ message: 'plain' }, 'plain'],
  ['text', 'text'],
  [undefined, 'undefined'],
])('gives %p the message %p', (error, message) => {
  expect(messageOf(error)).toBe(message);
});
