import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { PROJECT_ROOT } from '../../../../test/support';
import { readEnvelope, writeEnvelope } from './envelope';
import { faultIn, faultMessage } from './fault';
import { exchangeNameOf, faultTypeOf, MessageTypes, TypeMap } from './message-type';

const SEEDED = { seed: 5, numRuns: 300 };
const read = (body: unknown, contentType?: string) =>
  readEnvelope(Buffer.from(JSON.stringify(body)), contentType);

function captured(name: string) {
  const { body, properties } = JSON.parse(
    readFileSync(join(PROJECT_ROOT, 'test/interop/fixtures', name), 'utf8'),
  );
  return readEnvelope(Buffer.from(body), properties.contentType);
}

it('reads a request that MassTransit wrote', () => {
  expect(captured('command-request.json')).toMatchObject({
    requestId: 'b2280000-8dd4-dde4-6373-08df68740e1b',
    responseAddress: expect.stringContaining('_bus_'),
    faultAddress: undefined,
    message: { tenantId: 'meshTest' },
  });
});

it('reads back whatever it writes', () => {
  const text = fc.string({ unit: 'binary', minLength: 1 });
  const object = fc.dictionary(text, fc.jsonValue()).map((value) => JSON.stringify(value));
  fc.assert(
    fc.property(object, object, text, text, (json, headers, requestId, responseAddress) => {
      const message = { types: new MessageTypes('A:B', 'A:Base'), json, headers: JSON.parse(headers) };
      const { content, properties } = writeEnvelope(message, { requestId, responseAddress });
      const envelope = readEnvelope(content, properties.contentType);
      expect(envelope).toMatchObject({ requestId, responseAddress, messageId: properties.messageId });
      expect(envelope.messageType).toEqual(['urn:message:A:B', 'urn:message:A:Base']);
      expect([JSON.stringify(envelope.message), JSON.stringify(envelope.headers)]).toEqual([json, headers]);
    }),
    SEEDED,
  );
});

it('calls anything else unreadable', () => {
  const bodies = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    fc.record({ messageType: fc.jsonValue() }).map((body) => JSON.stringify(body)),
  );
  fc.assert(
    fc.property(bodies, (body) => {
      expect(() => readEnvelope(Buffer.from(body))).toThrow(expect.objectContaining({ code: 'UNREADABLE' }));
    }),
    SEEDED,
  );
});

it('ignores the case of names and URNs, a byte order mark and a charset', () => {
  const body = '\ufeff{"MessageType":["URN:MESSAGE:a:b"],"MESSAGE":{},"RequestID":"r"}';
  const envelope = readEnvelope(Buffer.from(body), 'Application/JSON; charset=utf-8');
  expect(envelope.requestId).toBe('r');
  expect(new TypeMap({ 'A:B': 'found' }).find(envelope.messageType)).toBe('found');
});

it('finds the cause in a fault from MassTransit, and in its own', () => {
  expect(faultIn(captured('command-fault.json'))?.message).toBe('handler crashed');
  expect(faultIn(captured('command-response-failure.json'))).toBeUndefined();
  const faulted = read({ messageType: ['urn:message:A:B'], message: {}, messageId: 'no GUID' });
  const fault = readEnvelope(writeEnvelope(faultMessage(new Error('boom'), faulted, 'A:B')).content);
  expect(faultIn(fault)?.message).toBe('boom');
  expect(fault.message).not.toHaveProperty('faultedMessageId');
});

it.each([
  ['urn:message:Shop.Contracts:OrderPlaced', 'Shop.Contracts:OrderPlaced'],
  ['Shop:Orders+Placed', 'Shop:Orders-Placed'],
  [faultTypeOf('Shop:Order'), 'MassTransit:Fault--Shop:Order--'],
])('publishes %s to %s', (type, exchange) => expect(exchangeNameOf(type)).toBe(exchange));
