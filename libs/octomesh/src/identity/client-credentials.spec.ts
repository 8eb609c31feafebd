import { ClientCredentials } from './client-credentials';

function setUp(answer = (count: number) => Response.json({ access_token: `t${count}`, expires_in: 3600 })) {
  const requests: RequestInit[] = [];
  const server = { answer, requests };
  const credentials = new ClientCredentials({
    tokenUrl: 'https://id.example/token',
    clientId: 'my-client',
    clientSecret: 'p:ä ss',
    scope: 'orders',
    fetch: async (_, init) => server.answer(requests.push(init)),
  });
  return { credentials, server };
}

const laterBy = (minutes: number) => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + minutes * 60_000);

afterEach(() => jest.restoreAllMocks());

describe('ClientCredentials', () => {
  it('asks once for all callers, with the encoded secret in the header', async () => {
    const { credentials, server } = setUp();
    expect(await Promise.all([credentials.token(), credentials.token()])).toEqual(['t1', 't1']);
    expect(await credentials.token()).toBe('t1');
    expect(server.requests).toHaveLength(1);
    const [{ headers, body }] = server.requests as any;
    expect(atob(headers.authorization.slice('Basic '.length))).toBe('my-client:p%3A%C3%A4%20ss');
    expect(String(body)).toBe('scope=orders&grant_type=client_credentials');
  });

  it('logs in with form fields where the header is refused, and keeps to that', async () => {
    const { credentials, server } = setUp((count) =>
      count === 1 ? new Response('', { status: 401 }) : Response.json({ access_token: `t${count}` }),
    );
    credentials.invalidate(await credentials.token());
    expect(await credentials.token()).toBe('t3');
    const logins = server.requests.map(({ headers, body }: any) => [
      'authorization' in headers,
      body.get('client_id'),
      body.get('client_secret'),
    ]);
    const asForm = [false, 'my-client', 'p:ä ss'];
    expect(logins).toEqual([[true, null, null], asForm, asForm]);
  });

  it('renews early, and keeps the old token for as long as it is valid if that fails', async () => {
    const { credentials, server } = setUp();
    await credentials.token();
    const { answer } = server;
    server.answer = () => new Response('', { status: 503 });
    laterBy(56);
    expect([await credentials.token(), await credentials.token()]).toEqual(['t1', 't1']);
    expect(server.requests).toHaveLength(2);
    laterBy(4);
    await expect(credentials.token()).rejects.toMatchObject({ isTransient: true });
    server.answer = answer;
    expect(await credentials.token()).toMatch(/^t[34]$/);
  });

  it('renews once for a token that several callers found refused', async () => {
    const { credentials } = setUp();
    credentials.invalidate(await credentials.token());
    expect(await credentials.token()).toBe('t2');
    credentials.invalidate('t1');
    expect(await credentials.token()).toBe('t2');
  });

  it.each([
    [Response.json({ error: 'invalid_client' }, { status: 400 }), 'answered 400 (invalid_client). Check the'],
    [new Response('<html>'), 'did not answer with JSON'],
    [Response.json({ access_token: 'two\nlines' }), 'gave no usable access_token'],
    [new Response('', { status: 307 }), 'answered 307'],
  ])('says why there is no token (%#)', async (response, message) => {
    await expect(setUp(() => response).credentials.token()).rejects.toMatchObject({
      message: expect.stringContaining(message),
      isTransient: false,
    });
  });
});
