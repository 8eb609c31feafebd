import { DataContext, parseJson, Run, RunOrder } from '@dataflow-host/pipeline';
import { inOrder } from './in-order';

it.each([
  ['the batches of a file keep their order', '{"origin":{"lines":[]}}', [0, 1]],
  ['other messages may overtake each other', '{"origin":"Graz"}', [1, 0]],
])('among events, %s', async (_, text, expected) => {
  const order = new RunOrder(false);
  const contexts = [0, 1].map(() => {
    const input = parseJson(text);
    const context = new DataContext(new Run({ outside: {} as any, order }), input);
    return Object.assign(context, { input, isWholeDocument: true });
  });
  const begun: number[] = [];
  const step = inOrder((context) => void begun.push(contexts.indexOf(context as any)), 'batches');
  await Promise.all([step(contexts[1]!), step(contexts[0]!)]);
  expect(begun).toEqual(expected);
});
