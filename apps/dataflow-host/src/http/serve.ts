import type { AddressInfo } from 'node:net';
import { DataflowHost, HOST_SETTINGS, type HostSettings } from '@dataflow-host/dataflow';
import { type DynamicModule, type INestApplicationContext, Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { AccessPolicy } from '../access/access-policy';
import { count } from '../text/wording';
import { createAdapter } from './server/fastify-adapter';

export { ListenError } from './server/http-listener';
export { ServerModule } from './server/server.module';

/** Starts an application that imports `ServerModule`. Its port opens before the pipelines and closes after them. */
export async function serve(root: DynamicModule): Promise<INestApplicationContext> {
  const adapter = createAdapter();
  const application = await NestFactory.create(root, adapter, { abortOnError: false, bodyParser: false });
  await application.init();

  const { family, address, port } = adapter.getInstance().server.address() as AddressInfo;
  const url = `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  const pipelines = count(application.get(DataflowHost).pipelines.length, 'pipeline');
  const { broker } = application.get<HostSettings>(HOST_SETTINGS);
  const logger = new Logger('Host');
  logger.log(`Hosting ${pipelines} ${broker ? 'on RabbitMQ' : 'in-process'}. The console is at ${url}`);
  if (application.get(AccessPolicy).isClosed)
    logger.warn('Without --token, the console, the API and HTTP triggers without allowAnonymous are closed');
  return application;
}
