import { parseYaml, Problems } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { secretsIn } from './find-secrets';
import { SecretMask } from './secret-mask';
import { secrets } from './secrets';

const found = (yaml: string) => [...new Set(secretsIn(parseYaml(yaml, 'dataflow.yaml', new Problems())!))];

const maskOf = (...known: string[]) => new SecretMask(known);

describe('finding secrets', () => {
  it.each([
    'password',
    'DB_PASSWORD',
    'passphrase',
    'privateKey',
    'apikey',
    'X-API-Key',
    'clientSecret',
    'accessToken',
    'rpcId',
    'pwd',
    'key2',
  ])('takes %s for one', (name) => expect(found(`{ ${name}: value }`)).toEqual(['value']));

  it.each([
    'host',
    'username',
    'hostKey',
    'publicKey',
    'keyFile',
    'passwordFile',
    'tokenUrl',
    'secretName',
    'bypass',
    'keyColumn',
    'routingKey',
  ])('does not take %s for one', (name) => expect(found(`{ ${name}: value }`)).toEqual([]));

  it.each([
    ['{ credentials: { user: a, codes: [b] }, usePassword: true, token: "" }', ['a', 'b', '']],
    ['{ headers: { Authorization: Bearer abc } }', ['Bearer abc', 'abc']],
    ['{ url: "postgres://me:p%40ss@db:5432/x?sslmode=require" }', ['p%40ss', 'p@ss']],
    ['{ url: "https://api.example:8443/v1?page=2&api_key=abc" }', ['abc']],
    ['{ dsn: "Server=db; User Id=me; Password=abc" }', ['abc']],
  ])('looks within %s', (yaml, expected) => expect(found(yaml)).toEqual(expected));
});

describe('masking', () => {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const asDotnet = (text: string) =>
    text.replace(
      /[^a-z\d]/gi,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
    );

  it('finds any secret as it is, and escaped for JSON or a URL', () => {
    const spellings = [String, inJson, (text: string) => inJson(inJson(text)), asDotnet, encodeURIComponent];
    const secret = fc.oneof(
      fc.string({ minLength: 4, maxLength: 64 }),
      fc.string({ minLength: 4, maxLength: 64, unit: 'binary' }),
    );
    fc.assert(
      fc.property(secret, fc.constantFrom(...spellings), (text, spell) => {
        expect(maskOf(text).text(`«${spell(text)}»`)).toBe('«***»');
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  it('finds a long key, a secret that holds another, and one that was cut short', () => {
    const key = Array.from({ length: 50 }, (_, line) => `${line}`.padEnd(64, 'A')).join('\n');
    expect(maskOf(key).text(JSON.stringify(key))).toMatch(/^"\*+"$/);
    expect(maskOf('sesame', 'sesame-street').text('sesame-street, sesame-st…, sesa')).toBe('***, ***…, sesa');
  });

  it('leaves words alone that hold a very short secret, and ignores an empty one', () => {
    expect(maskOf('pw', '').text('pw=upward')).toBe('***=upward');
  });

  it('keeps the secrets of a DataFlow through a reload, and forgets them with the DataFlow', () => {
    const dataflow = (rtId, password) => ({
      tenantId: 'a',
      rtId,
      configurations: new Map([['db', parseYaml(`password: ${password}`, 'dataflow.yaml', new Problems())!]]),
    });
    for (const version of [dataflow('1', 'older'), dataflow('1', 'shared'), dataflow('2', 'shared')])
      secrets.addFromDataflow(version);
    expect(secrets.mask('older shared')).toBe('*** ***');
    secrets.forgetDataflow({ tenantId: 'a', rtId: '1' });
    expect(secrets.mask('older shared')).toBe('older ***');
  });

  it('masks before it cuts', () => {
    secrets.add('0123456789');
    expect(secrets.excerpt('ab0123456789cdefg', 7)).toEqual({ text: 'ab***cd', isTruncated: true });
  });
});
