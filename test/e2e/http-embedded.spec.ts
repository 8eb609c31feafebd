import 'reflect-metadata';
import { HostingModule } from '@dataflow-host/dataflow';
import { NodesModule, WebRoutes } from '@dataflow-host/nodes';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { freePort, LOOPBACK, tempFolder } from '../support';
import { set, writeDataflow } from './dataflow-files';
import { onHttp, post } from './http-support';

const options = { logger: false, abortOnError: false } as const;

function appWith(...imports: any[]) {
  const paths = [writeDataflow({ A: [onHttp('/in'), set('$.seen', 'yes')] })];
  return {
    module: class App {},
    imports: [NodesModule, HostingModule.forRoot({ paths, stateDir: tempFolder() }), ...imports],
  };
}

it("serves FromHttpRequest@1 through the server of a user's Nest app", async () => {
  const routes = new WebRoutes({ host: '0.0.0.0', token: 'sesame' });
  const app = await NestFactory.create(appWith(routes.module), new FastifyAdapter(), options);
  app.use(routes.middleware);
  const server = { port: await freePort() };
  await app.listen(server.port, LOOPBACK);
  try {
    expect((await post(server, '/test/in')).status).toBe(401);
    const answer = await post(server, '/test/in', [1], { authorization: 'Bearer sesame' });
    expect(answer.json).toMatchObject({ body: [1], seen: 'yes' });
  } finally {
    await app.close();
  }
});

it('says what is missing in an app that has not mounted the routes', async () => {
  await expect(NestFactory.createApplicationContext(appWith(), options)).rejects.toThrow(
    /A cannot start: FromHttpRequest@1 needs an HTTP server.*WebRoutes/,
  );
});
