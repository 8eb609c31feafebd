import { identityOf } from './copy';

const identity = (messageId: string | undefined, envelope: object = {}) =>
  identityOf({
    content: Buffer.from(JSON.stringify({ messageType: [], message: {}, ...envelope })),
    properties: { messageId } as any,
  });

it('takes two deliveries for the same message only if id and body agree', () => {
  expect(identity('a')).toBe(identity('a'));
  expect(identity('a')).not.toBe(identity('b'));
  expect(identity('a')).not.toBe(identity('a', { message: { n: 1 } }));
  expect(identity(undefined, { messageId: 'a' })).toEqual(expect.any(String));
  expect(identity(undefined)).toBeUndefined();
});
