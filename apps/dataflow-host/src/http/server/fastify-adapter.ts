import { createServer } from 'node:http';
import { FastifyAdapter } from '@nestjs/platform-fastify';

const LARGEST_BODY = 2 * 1024 * 1024;
/** Longer than the 60 s after which load balancers drop an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 72_000;
const LAST_ANSWERS_MS = 1000;

/** No route has a Fastify schema, and its own compilers take long to load. */
function noCompiler(): never {
  throw new Error('Routes take no Fastify schema. Check their input with a pipe.');
}

export function createAdapter(): FastifyAdapter {
  const adapter = new FastifyAdapter({
    // HttpListener hands its requests to Fastify.
    serverFactory: () => createServer({ keepAliveTimeout: KEEP_ALIVE_MS }),
    bodyLimit: LARGEST_BODY,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1000 },
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    skipMiddie: true,
  });
  const fastify = adapter.getInstance();
  fastify.removeContentTypeParser('text/plain');
  fastify.addHook('onRequest', ({ headers }, _, done) => {
    // Clients name a type for a POST without a body too, which Fastify would refuse.
    const { 'content-length': length = '0', 'transfer-encoding': chunked } = headers;
    if (length === '0' && !chunked) delete headers['content-type'];
    done();
  });
  fastify.addHook('preClose', (done) => {
    setTimeout(() => fastify.server.closeAllConnections(), LAST_ANSWERS_MS).unref();
    done();
  });
  return adapter;
}
