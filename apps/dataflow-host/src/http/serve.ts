import { DataflowHost, HostingModule, type HostSettings } from '@dataflow-host/dataflow';
import { messageOf } from '@dataflow-host/pipeline';
import { type INestApplication, Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { appModule } from '../cli/application';
import { count } from '../cli/output';
import { HttpModule } from './http.module';

export interface HttpSettings {
  readonly host: string;
  readonly port: number;
}

/** Starts the host with its HTTP endpoints. */
export async function serve(settings: HostSettings, { host, port }: HttpSettings): Promise<INestApplication> {
  const root = appModule(HostingModule.forRoot(settings), HttpModule);
  const application = await NestFactory.create(root, new FastifyAdapter(), { abortOnError: false });
  await application.init();
  try {
    await application.listen(port, host);
  } catch (error) {
    await application.close();
    throw new Error(`Cannot listen on ${host}:${port}; choose another with --port. ${messageOf(error)}`, {
      cause: error,
    });
  }
  const pipelines = count(application.get(DataflowHost).pipelines.length, 'pipeline');
  new Logger('Host').log(
    `Hosting ${pipelines} ${settings.broker ? 'on RabbitMQ' : 'in-process'} at ${await application.getUrl()}`,
  );
  return application;
}
