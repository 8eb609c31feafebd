import { newVhost, startHost } from '../support';
import { callOn, elsewhere, hosted, sendTo, setTrue, writeDataFlow } from './data-flow';
import { rtId } from './names';
import { type Peer, startPeer } from './peer';

const [COPY, RELAY, CALLER, SINK] = [20, 21, 22, 30].map(rtId);
let peer: Peer;

beforeAll(async () => {
  const url = await newVhost();
  // Each pipeline writes into the data, so that none can hand its input on unread.
  const touch = setTrue('$.data.seen');
  const file = writeDataFlow([
    hosted(COPY, [touch]),
    hosted(RELAY, [touch, sendTo(SINK, { path: '$.data', targetPath: '$.data' })]),
    hosted(CALLER, [touch, callOn(SINK, { path: '$.data', resultTargetPath: '$.data' })]),
    elsewhere(SINK),
  ]);
  [peer] = await Promise.all([startPeer({ url }), startHost(['run', file, '--broker', url])]);
  await peer.listen(SINK, ['queue', 'command']);
});
beforeEach(() => void peer.received.splice(0));

/** System.Text.Json escapes characters outside the basic plane, which changes the text but not the value. */
const unescaped = (json) =>
  json.replace(/\\u(D[89A-F]\w\w)/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));

describe.each([
  ['whole floats', '"a":6.0,"b":-0.0,"c":[1.0,2.50]'],
  ['integers past 2^53', '"a":9007199254740993,"b":-9223372036854775808'],
  ['decimals and exponents', '"a":0.1234567890123456789012345678,"b":1E+21'],
  ['a time with seven fraction digits', '"at":"2027-01-02T01:59:36.2433362Z"'],
  ['emoji and other text', '"text":"🌬️ 🔧 Grüße <&> 風","🔑":"\\"quoted\\" \\\\ \\n"'],
  ['null and empty values', '"a":null,"b":[null],"c":{},"d":[],"e":""'],
  ['integer-like keys, in their order', '"b":1,"10":2,"2":3,"a":{"1":1,"0":0}'],
  ['keys that JavaScript objects have', '"__proto__":{"a":1},"constructor":2'],
])('.NET to the host and back keeps %s', (_, members) => {
  const [sent, expected] = [`{"data":{${members}}}`, `{"data":{${members},"seen":true}}`];

  test('in a result', async () => {
    expect((await peer.call(COPY, sent)).result).toBe(expected);
  });

  test('in an event', async () => {
    await peer.send('topic', RELAY, sent);
    expect(await peer.waitForReceived(SINK)).toMatchObject([{ message: { value: expected } }]);
  });

  test('in a call that .NET parses and answers', async () => {
    expect(unescaped((await peer.call(CALLER, sent)).result)).toBe(expected);
  });
});

test("a message's two times are handed on with all seven fraction digits", async () => {
  const [transactionStarted, externalReceived] = [
    '2027-01-02T01:59:36.2433362Z',
    '2027-01-02T01:59:35.0000001Z',
  ];
  await peer.send('queue', RELAY, '{}', { transactionStarted, externalReceived });
  await peer.call(CALLER, '{}', { transactionStarted, externalReceived });
  const message = {
    transactionStartedDateTime: transactionStarted,
    externalReceivedDateTime: externalReceived,
  };
  expect(await peer.waitForReceived(SINK, 2)).toMatchObject([{ message }, { message }]);
});
