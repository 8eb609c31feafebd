import type { RequestListener } from 'node:http';
import { DataflowHost, HOST_SETTINGS } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { AccessPolicy } from '../access/access-policy';
import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { HttpModule } from './http.module';
import { Observed } from './observed';

const LARGEST_BODY = 2 * 1024 * 1024;

const SAFE_HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
};

/** Health, metrics, the API and the console, as an application of their own that looks at the running one. */
export async function createEndpoints(
  running: INestApplicationContext,
  access: AccessPolicy,
): Promise<RequestListener> {
  const [host, hub] = [running.get(DataflowHost), running.get(EventHub)];
  const providers = [
    { provide: Observed, useValue: new Observed(host, hub, running.get(HOST_SETTINGS)) },
    { provide: AccessPolicy, useValue: access },
  ];
  const adapter = new FastifyAdapter({ bodyLimit: LARGEST_BODY, skipMiddie: true });
  const application = await NestFactory.create({ module: HttpModule, providers }, adapter, {
    abortOnError: false,
    bodyParser: false,
  });
  const fastify = adapter.getInstance();
  fastify.removeContentTypeParser('text/plain');
  fastify.addHook('onRequest', (request, reply, done) => {
    // Clients name a type for a POST without a body too, which Fastify would refuse.
    const { 'content-length': length = '0', 'transfer-encoding': chunked } = request.headers;
    if (length === '0' && !chunked) delete request.headers['content-type'];
    reply.headers(SAFE_HEADERS);
    done();
  });
  await application.init();
  await fastify.ready();
  return (request, response) => fastify.routing(request, response);
}
