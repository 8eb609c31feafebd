import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child, freePort, LOOPBACK, newVhost, PROJECT_ROOT, run, runCli, tempFolder } from '../support';
import { env, install, pack, tsc, versionOf } from './install';

/** The major version of Nest in the user's app. 12 needs the overrides that the manual gives. */
const NEST = process.env.TEST_NEST ?? '11';
/** Exact versions, so that a new release cannot change the result. For 11 it is the oldest that we support. */
const NEST_VERSIONS = {
  common: { 11: '11.1.24', 12: '12.8.0' },
  core: { 11: '11.1.24', 12: '12.8.0' },
  microservices: { 11: '11.1.24', 12: '12.6.3' },
  'platform-express': { 11: '11.1.24', 12: '12.8.0' },
  'platform-fastify': { 11: '11.1.24', 12: '12.6.3' },
};
const PLUGIN = ['--plugin', 'plugin/plugin.mjs'];

let cwd: string;
let installOutput: string;
const installed = (...path: string[]) => join(cwd, 'node_modules/dataflow-host', ...path);
const node = (...args: string[]) => run(process.execPath, args, { cwd, env });
const bin = () => join(cwd, 'node_modules/.bin/dataflow-host');
const cli = (...args: string[]) => run(bin(), args, { cwd, env });

/** Starts a server, and gives its `fetch` once `readyPath` answers. */
async function serve(command: string, args: string[], readyPath: string, variables = {}) {
  const port = String(await freePort());
  const child = new Child(command, args, {
    cwd,
    env: { ...env, ...variables, PORT: port, DATAFLOW_PORT: port },
  });
  const get = (path: string, init?: RequestInit) => fetch(`http://${LOOPBACK}:${port}${path}`, init);
  await child.waitFor(async () => (await get(readyPath)).ok);
  return { child, get };
}

beforeAll(async () => {
  const dependencies = Object.fromEntries(
    Object.entries(NEST_VERSIONS).map(([name, versions]) => [`@nestjs/${name}`, versions[NEST]]),
  );
  const overrides = Object.fromEntries(
    ['common', 'core', 'microservices'].map((name) => [`@nestjs/${name}`, NEST_VERSIONS[name][NEST]]),
  );
  cwd = tempFolder({
    'package.json': JSON.stringify({ dependencies, overrides: NEST === '11' ? {} : overrides }),
  });
  installOutput = await install(cwd, await pack(), `@types/node@${versionOf(PROJECT_ROOT, '@types/node')}`);
  for (const name of ['embedded', 'masstransit', 'plugin'])
    cpSync(join(PROJECT_ROOT, 'examples', name), join(cwd, name), { recursive: true });
  await Promise.all([tsc(cwd, '-p', 'embedded'), tsc(cwd, '-p', 'masstransit')]);
}, 600_000);

describe('the package', () => {
  it('holds no sources or tests, and the licences of what is bundled', () => {
    const files = readdirSync(installed(), { recursive: true, encoding: 'utf8' });
    const own = files.filter((file) => !file.startsWith('node_modules'));
    expect(own.filter((file) => /^(apps|libs|test|tools)|spec\.|(?<!\.d)\.tsx?$/.test(file))).toEqual([]);
    expect(files).toContain('LICENSE');
    const notices = readFileSync(installed('dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const name of ['@nestjs/core', 'fastify', 'preact'])
      expect(notices).toMatch(new RegExp(`^${name} \\d.*\n\n[^=]*Copyright`, 'm'));
  });

  it('shows npm audit the versions that the command holds inside', async () => {
    const notices = readFileSync(installed('dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    const { dependencies } = JSON.parse(readFileSync(installed('package.json'), 'utf8'));
    const inlined = [...notices.matchAll(/^={80}\n(\S+) (\d[^,\s]*)/gm)].filter(
      ([, name]) => name in dependencies,
    );
    expect(inlined.map(([, name]) => name)).toEqual(expect.arrayContaining(['fastify', 'pino', 'amqplib']));
    expect(Object.fromEntries(inlined.map(([, name, version]) => [name, version]))).toMatchObject(
      Object.fromEntries(inlined.map(([, name]) => [name, dependencies[name]])),
    );
  });

  it('asks for no newer Node.js than it says', () => {
    const warnedOf = [...installOutput.matchAll(/EBADENGINE +package: '(.+)@/g)].map(([, name]) => name);
    // Nest 12 brings two that do.
    expect(warnedOf.filter((name) => NEST === '11' || !['file-type', 'cookie'].includes(name))).toEqual([]);
  });

  it('runs a node of the app in a test', async () => {
    const script = `
      import { runNode } from 'dataflow-host/testing';
      import { MaskNode } from './plugin/plugin.mjs';
      console.log((await runNode({ type: 'Mask@1' }, { providers: [MaskNode], input: 'DE004711' })).output);`;
    expect(await node('--input-type=module', '-e', script)).toBe('****4711\n');
  });

  it("uses the app's Nest", async () => {
    const copies = await run('npm', ['ls', '--all', '--parseable', '@nestjs/common', '@nestjs/core'], {
      cwd,
      env,
    });
    expect(copies.trim().split('\n')).toHaveLength(2);
    expect(versionOf(cwd, '@nestjs/microservices')).toMatch(new RegExp(`^${NEST}\\.`));
  });

  it('runs on the amqplib that it is built for, and on no second copy', async () => {
    const copies = await run('npm', ['ls', '--all', '--parseable', 'amqplib'], { cwd, env });
    expect(copies.trim().split('\n')).toHaveLength(1);
    expect(versionOf(cwd, 'amqplib')).toMatch(/^2\./);
  });

  it('takes a new user from init to the console', async () => {
    expect(await cli('--version')).toBe(`${versionOf(cwd, 'dataflow-host')}\n`);
    await run('npx', ['--no', 'dataflow-host', 'init', 'demo'], { cwd, env });
    expect(await cli('test', 'demo')).toContain('2 passed, 0 failed');
    const { child, get } = await serve(bin(), ['run', 'demo'], '/healthz/ready');
    await child.waitFor(() => child.stderr.includes('1500'));
    expect(child.stderr).toContain('Hosting 2 pipelines in-process. The console is at http://127.0.0.1:');
    expect(await (await get('/')).text()).toContain('app.js');
    expect((await get('/app.js')).status).toBe(200);
    expect((await child.stop()).code).toBe(0);
  });

  it('gives ES modules and CommonJS the same classes', async () => {
    const script = `
      import { createRequire } from 'node:module';
      for (const name of ['dataflow-host', 'dataflow-host/masstransit']) {
        const [imported, required] = [await import(name), createRequire(import.meta.url)(name)];
        console.log(Object.keys(required).filter((key) => imported[key] && imported[key] === required[key]).join());
      }`;
    expect((await node('--input-type=module', '-e', script)).trim().split('\n')).toEqual([
      'Connector,DataError,DataflowApiModule,DataflowConsoleModule,DataflowHealthIndicator,DataflowHealthModule,DataflowMetricsModule,' +
        'DataflowModule,Dataflows,HandBackError,JsonArray,JsonNumber,JsonObject,LoadError,NodeOptions,Option,' +
        'PathOptions,PathTargetOptions,PipelineNode,RecordOptions,TargetOptions,compileWriter,describeJson,fromPlain,outlastOutage,' +
        'parseJson,recordSink,recordSource,sourceOf,stringifyJson,toPlain,types',
      'Bus,Consume,MassTransitClient,MassTransitContext,MassTransitServer,MessageTypes,RequestFaultError,RequestTimeoutError,' +
        'TooLargeError,TransportError,eventContract,queueDestination,requestContract',
    ]);
  });

  // The examples are compiled with nodenext.
  it.each([
    ['node16', 'node16'],
    ['bundler', 'esnext'],
    ['node10', 'commonjs'],
  ])('has declarations for moduleResolution %s', async (resolution, module) => {
    const source = `
      import { DataflowModule, type Json } from 'dataflow-host';
      import { eventContract, MassTransitClient } from 'dataflow-host/masstransit';
      // @ts-expect-error: id is a number
      new MassTransitClient({ urls: [] }).emit(eventContract<{ id: number }>('A:B'), { id: '1' });
      // @ts-expect-error: paths is a list
      DataflowModule.forRoot({ paths: 'a' });
      // @ts-expect-error: numbers are JsonNumber
      export const json: Json = 1;
      // @ts-expect-error: urls is needed
      new MassTransitClient({});`;
    const files = resolution === 'node16' ? ['typed.cts', 'typed.mts'] : ['typed.ts'];
    for (const file of files) writeFileSync(join(cwd, file), source);
    // Nest 12 is ES modules only, which node16 does not let the declarations of CommonJS import.
    const flags = `--noEmit --strict --skipLibCheck ${NEST !== '11'} --lib es2023 --target es2023 --module ${module} --moduleResolution ${resolution}`;
    expect(await tsc(cwd, ...flags.split(' '), ...files)).toBe('');
  });
});

describe('the plugin example', () => {
  it('passes its tests', async () => {
    expect(await cli('test', 'plugin', ...PLUGIN)).toContain('2 passed, 0 failed');
  });

  it('runs on a broker, with all endpoints', async () => {
    const args = ['run', 'plugin', ...PLUGIN, '--broker', await newVhost()];
    const { child, get } = await serve(bin(), args, '/healthz/ready');
    await child.waitFor(() => child.stderr.includes('**4711'));
    expect(await (await get('/health')).json()).toMatchObject({ status: 'ok' });
    expect(await (await get('/metrics')).text()).toContain('Mask@1');
    expect(await (await get('/')).text()).toContain('app.js');
    expect((await get('/nothing')).status).toBe(404);
    expect((await child.stop()).code).toBe(0);
  });

  it('loads into a host that is installed elsewhere', async () => {
    expect(await runCli(['validate', 'plugin', ...PLUGIN], { cwd })).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('the embedded example', () => {
  const onExpress = `
    require('@nestjs/core').NestFactory.create(require('./embedded/dist/app.module').AppModule)
      .then((app) => app.enableShutdownHooks().listen(process.env.PORT, '${LOOPBACK}'))`;

  it.each([
    ['Fastify, on a broker', ['embedded/dist/main.js'], async () => ({ BROKER_URL: await newVhost() })],
    ['Express, in-process', ['-e', onExpress], async () => ({})],
  ])('answers on %s', async (_, args, variables) => {
    const { child, get } = await serve(process.execPath, args, '/quotes/M8', {
      ...(await variables()),
      TOKEN: 'sesame',
    });
    expect(await (await get('/quotes/M8')).json()).toEqual({ price: { cents: 18 } });
    const headers = { 'content-type': 'application/json' };
    const answer = await get('/shop/quote', { method: 'POST', headers, body: '{"article":"M10"}' });
    expect(await answer.json()).toEqual({ price: { cents: 45 } });
    expect(child.stdout).toContain('Serving POST /shop/quote');

    expect(await (await get('/health')).json()).toEqual({ status: 'ok' });
    expect(await (await get('/metrics')).text()).toContain('LookUpPrice@1');
    expect((await get('/ops')).url).toMatch(/\/ops\/$/);
    expect((await get('/ops/app.js')).headers.get('content-type')).toContain('javascript');
    const withToken = { headers: { authorization: 'Bearer sesame' } };
    const { dataflows } = await (await get('/ops/api/overview', withToken)).json();
    const setAside = `/ops/api/pipelines/${dataflows[0].pipelines[0].id}/set-aside?limit=1`;
    expect([(await get(setAside)).status, await (await get(setAside, withToken)).json()]).toEqual([401, []]);
    await child.stop();
  });
});

it('runs the transport example', async () => {
  const output = await run(process.execPath, ['masstransit/dist/main.mjs'], {
    cwd,
    env: { ...env, BROKER_URL: await newVhost() },
  });
  expect(output).toBe(
    "Price: { cents: 60 }\nReceived: [ 'urn:message:Shop.Contracts:OrderPlaced' ]\nPlaced: { article: 'M8', quantity: 3 }\n",
  );
});
