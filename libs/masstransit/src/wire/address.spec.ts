import fc from 'fast-check';
import { formatAddress, parseAddress } from './address';

const SEEDED = { seed: 5, numRuns: 300 };
const durable = { type: 'fanout', durable: true, autoDelete: false };

it.each([
  ['rabbitmq://host/a::b', { name: 'a::b', ...durable }, false],
  [
    'rabbitmq://host:5673/vhost/a%3Ab?Temporary=True',
    { name: 'a:b', durable: false, autoDelete: true },
    false,
  ],
  ['rabbitmqs://host/ticks?bind=true', { name: 'ticks', ...durable }, true],
  [
    'exchange:flow?type=topic&durable=false',
    { name: 'flow', type: 'topic', durable: false, autoDelete: false },
    false,
  ],
  ['queue:orders', { name: 'orders', ...durable }, true],
])('reads %s', (address, exchange, withQueue) => {
  const parsed = parseAddress(address);
  expect(parsed.exchange).toMatchObject(exchange);
  expect(parsed.topology.queues?.map(({ name }) => name)).toEqual(withQueue ? [exchange.name] : undefined);
});

it.each([
  '',
  'orders',
  'http://host/a',
  'rabbitmq://host/',
  'queue:a b',
  'queue:a&b',
  `queue:${'a'.repeat(256)}`,
])('refuses %j', (address) =>
  expect(() => parseAddress(address)).toThrow('is no queue:, exchange: or rabbitmq:// address'),
);

it('reads back what it formats, without the credentials', () => {
  const vhosts = fc.constantFrom('', '/', '/%2F', '/plant', '/a%2Fb');
  fc.assert(
    fc.property(fc.stringMatching(/^[\w.:-]{1,80}$/), vhosts, fc.boolean(), (name, vhost, temporary) => {
      const address = formatAddress(`amqps://user:secret@[::1]:5671${vhost}?heartbeat=3`, name, temporary);
      expect(address).not.toContain('secret@');
      expect(parseAddress(address).exchange).toMatchObject({ name, durable: !temporary });
    }),
    SEEDED,
  );
});
