import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import {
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
    if (context.root === 'bad') throw new Error('That is bad');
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
      await expect(dataflows.call('Notes', 'bad')).rejects.toThrow(/Notes failed: .*That is bad/);
      await expect(dataflows.send('Note', {})).rejects.toThrow("Did you mean 'Notes'?");
    } finally {
      await app.close();
    }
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

  it.each([
    ['no paths', () => ({}), /needs 'paths'/],
    ['a broker that is no URL', () => ({ ...settings(), broker: 'localhost' }), /must be a URL/],
    ['a file that does not load', () => settings('type: Nothing@1'), LoadError],
    ['an HTTP trigger without a server', () => settings(ON_HTTP), /needs an HTTP server/],
  ])('does not start with %s', (_, options, error) => expect(start(options())).rejects.toThrow(error));
});
