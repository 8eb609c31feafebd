import { ConsoleLogger, Controller, Get } from '@nestjs/common';
import { NestFactory, RouterModule } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { HealthCheckService, TerminusModule } from '@nestjs/terminus';
import { stringify } from 'yaml';
import {
  DataError,
  DataflowApiModule,
  DataflowHealthIndicator,
  DataflowHealthModule,
  DataflowMetricsModule,
  DataflowModule,
  Dataflows,
  LoadError,
  NodeOptions,
  PipelineNode,
  sourceOf,
  stringifyJson,
} from '../../apps/dataflow-host/src/library';
import { freePort, LOOPBACK, tempFolder, waitFor } from '../support';

const quiet = { logger: false, abortOnError: false } as const;

@PipelineNode({ type: 'Note@1', summary: 'Notes the document.', options: NodeOptions })
class NoteNode {
  readonly seen: string[] = [];
  compile = () => (context) => {
    if (context.root === 'bad') throw new DataError('BAD', 'That is bad');
    this.seen.push(stringifyJson(context.root));
  };
}

@PipelineNode({ type: 'FromStart@1', kind: 'trigger', summary: 'Runs once.', options: NodeOptions })
class FromStartNode {
  compile = () => (host) => sourceOf([], host.run({ input: { text: '[1.0]' }, onFailure: 'error-route' }));
}

function settings(trigger = 'type: FromPipelineDataEvent@1') {
  const definition = `{ triggers: [{ ${trigger} }], transformations: [{ type: Note@1 }] }`;
  const file = `{ tenantId: t, rtId: ${'a'.repeat(24)}, pipelines: [{ name: Notes, rtId: ${'b'.repeat(24)}, definition: ${definition} }] }`;
  return { paths: [tempFolder({ 'dataflow.yaml': file })], stateDir: tempFolder() };
}

const appWith = (dataflowModule) => ({
  module: class App {},
  imports: [dataflowModule],
  providers: [NoteNode, FromStartNode],
});
const start = (options) =>
  NestFactory.createApplicationContext(appWith(DataflowModule.forRoot(options)), quiet);
const ON_HTTP = 'type: FromHttpRequest@1, method: POST, path: /in';

describe('DataflowModule', () => {
  it('takes its options from a provider, and lets the app call and send', async () => {
    const config = {
      module: class Config {},
      providers: [{ provide: 'config', useValue: settings() }],
      exports: ['config'],
    };
    const module = DataflowModule.forRootAsync({
      imports: [config],
      inject: ['config'],
      useFactory: async (options) => options,
    });
    const app = await NestFactory.createApplicationContext(appWith(module), quiet);
    try {
      const dataflows = app.get(Dataflows);
      expect(dataflows.whyNotReady).toBeUndefined();
      expect(await dataflows.call('Notes', { a: 1 })).toEqual({ a: 1 });
      await dataflows.send('b'.repeat(24), { b: 2 });
      expect(app.get(NoteNode).seen).toEqual(['{"a":1}', '{"b":2}']);
      await expect(dataflows.call('Notes', 'bad')).rejects.toMatchObject({
        code: 'BAD',
        message: expect.stringMatching(/Notes failed: .*That is bad/),
      });
      await expect(dataflows.send('Note', {})).rejects.toMatchObject({
        code: 'UNKNOWN_TARGET',
        message: expect.stringContaining("Did you mean 'Notes'?"),
      });
    } finally {
      await app.close();
    }
  });

  it('takes DataFlows inline, as text or as objects, and names the one that is wrong', async () => {
    const dataflow = (id, name, type) => ({
      tenantId: 't',
      rtId: id.repeat(24),
      pipelines: [
        {
          name,
          rtId: id.repeat(23) + '0',
          definition: { triggers: [{ type: 'FromPipelineDataEvent@1' }], transformations: [{ type }] },
        },
      ],
    });
    const dataflows = [dataflow('a', 'A', 'Note@1'), stringify(dataflow('b', 'B', 'Note@1'))];
    const app = await start({ dataflows, stateDir: tempFolder() });
    const calls = Promise.all(['A', 'B'].map((name) => app.get(Dataflows).call(name, [name])));
    expect(await calls.finally(() => app.close())).toEqual([['A'], ['B']]);
    await expect(start({ dataflows: [...dataflows, dataflow('c', 'C', 'Nope@1')] })).rejects.toThrow(
      /dataflows\[2]:\d+.*Nope@1/,
    );
  });

  it("writes a failed run as one line through Nest's own logger", async () => {
    const app = await start(settings());
    const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
    app.useLogger(new ConsoleLogger({ logLevels: ['error'], colors: false }));
    await app
      .get(Dataflows)
      .call('Notes', 'bad')
      .catch(() => app.close());
    const written = write.mock.calls.join('');
    write.mockRestore();
    expect(written).toMatch(/^\[Nest].* ERROR \[Notes] A run failed.*That is bad .*"runId":.*\n$/);
  });

  it("starts the app's own trigger", async () => {
    const app = await start(settings('type: FromStart@1'));
    expect(await waitFor(() => app.get(NoteNode).seen[0]).finally(() => app.close())).toBe('[1.0]');
  });

  it.each([
    [undefined, 403, "give DataflowModule a 'token'"],
    ['other', 401, 'Authorization: Bearer'],
    ['sesame', 200, '[1.0]'],
  ])('with the token %s, answers a request that has sesame with %d', async (token, status, text) => {
    const module = DataflowModule.forRoot({ ...settings(ON_HTTP), token });
    const app = await NestFactory.create(appWith(module), new FastifyAdapter(), quiet);
    const port = await freePort();
    await app.listen(port, LOOPBACK);
    try {
      const headers = { authorization: 'Bearer sesame', 'content-type': 'application/json' };
      const answer = await fetch(`http://${LOOPBACK}:${port}/t/in`, {
        method: 'POST',
        headers,
        body: '[1.0]',
      });
      expect([answer.status, await answer.text()]).toEqual([status, expect.stringContaining(text)]);
    } finally {
      await app.close();
    }
  });

  it("lends the app its health indicator and its endpoints, and guards none of the app's own routes", async () => {
    @Controller('own')
    class OwnHealth {
      constructor(
        private readonly health: HealthCheckService,
        private readonly dataflows: DataflowHealthIndicator,
      ) {}
      @Get() check() {
        return this.health.check([() => this.dataflows.isReady('flows'), () => this.dataflows.pipelines()]);
      }
    }
    const root = appWith(DataflowModule.forRoot({ ...settings(), token: 'sesame' }));
    root.imports.push(
      TerminusModule,
      DataflowHealthModule,
      DataflowMetricsModule,
      DataflowApiModule,
      RouterModule.register([{ path: 'ops', module: DataflowApiModule }]),
    );
    const app = await NestFactory.create({ ...root, controllers: [OwnHealth] }, new FastifyAdapter(), quiet);
    await app.listen(0, LOOPBACK);
    const get = async (path, headers = {}) => fetch((await app.getUrl()) + path, { headers });
    try {
      await app.get(Dataflows).call('Notes', {});
      expect(await (await get('/own')).json()).toMatchObject({
        status: 'ok',
        info: { flows: { status: 'up' }, Notes: { state: 'running' } },
      });
      expect((await get('/healthz/ready')).status).toBe(200);
      expect(await (await get('/metrics')).text()).toMatch(
        /^dataflow_runs_total\{.*"Notes".*"succeeded"} 1$/m,
      );
      expect((await get('/ops/api/overview')).status).toBe(401);
      const answer = await get('/ops/api/pipelines/Notes', { authorization: 'Bearer sesame' });
      expect(await answer.json()).toMatchObject({ total: { runs: { succeeded: 1 } } });
    } finally {
      await app.close();
    }
  });

  it.each([
    ['no paths', () => ({}), /needs 'paths'/],
    ['a broker that is no URL', () => ({ ...settings(), broker: 'localhost' }), /must be a URL/],
    ['a file that does not load', () => settings('type: Nothing@1'), LoadError],
    ['an HTTP trigger without a server', () => settings(ON_HTTP), /needs an HTTP server/],
  ])('does not start with %s', (_, options, error) => expect(start(options())).rejects.toThrow(error));
});
