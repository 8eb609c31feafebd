import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '@dataflow-host/common';
import { DataflowHost, DataflowLoader, HostingModule, type HostSettings } from '@dataflow-host/dataflow';
import { answerRefusal, HttpRefusal, WebRoutes } from '@dataflow-host/nodes';
import { type INestApplicationContext, Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { AccessPolicy } from '../access/access-policy';
import { appModule, createApplication } from '../cli/application';
import { count } from '../text/wording';
import { answerProbe } from './probes';

/** Longer than the 60 s after which load balancers drop an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 72_000;
const LAST_ANSWERS_MS = 1000;

export interface HttpSettings {
  readonly host: string;
  readonly port: number;
  readonly token?: string;
}

export type RunningHost = Pick<INestApplicationContext, 'get' | 'close'>;

/**
 * Starts the host with its HTTP server, which opens before the pipelines and closes after them. Probes and
 * triggers are answered directly. The other endpoints take a while to load, so their first request does that.
 */
export async function serve(settings: HostSettings, http: HttpSettings): Promise<RunningHost> {
  const access = new AccessPolicy(http);
  const routes = new WebRoutes(access, settings);
  let host: DataflowHost | undefined = undefined;
  let others: RequestListener = (_, response) =>
    answerRefusal(response, new HttpRefusal(503, 'The host is starting', { 'retry-after': '1' }));
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (!answerProbe(request, response, access, host))
      routes.middleware(request, response, () => others(request, response));
  });

  const url = await listen(server, http, settings);
  const application = await NestFactory.createApplicationContext(
    appModule(
      {
        module: class WebRoutesModule {},
        global: true,
        providers: [{ provide: WebRoutes, useValue: routes }],
        exports: [WebRoutes],
      },
      HostingModule.forRoot(settings),
    ),
    { abortOnError: false },
  );
  host = application.get<DataflowHost, DataflowHost>(DataflowHost);
  others = onFirstUse(async () => (await import('./endpoints')).createEndpoints(application, access));

  const logger = new Logger('Host');
  logger.log(
    `Hosting ${count(host.pipelines.length, 'pipeline')} ${settings.broker ? 'on RabbitMQ' : 'in-process'}. The console is at ${url}`,
  );
  if (!access.isLoopback && !http.token)
    logger.warn('Without --token, the console, the API and HTTP triggers without allowAnonymous are closed');
  return {
    get: application.get.bind(application),
    close: () => application.close().finally(() => close(server)),
  };
}

async function listen(server: Server, { host, port }: HttpSettings, settings: HostSettings): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    // Mistakes in the files come first, whether or not the port is free.
    (await createApplication()).get(DataflowLoader).load(settings.paths, settings).problems.throwIfErrors();
    throw new Error(`Cannot listen on ${host}:${port}; choose another with --port. ${messageOf(error)}`, {
      cause: error,
    });
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

function onFirstUse(create: () => Promise<RequestListener>): RequestListener {
  let listener: Promise<RequestListener> | undefined;
  return (request, response) =>
    void (listener ??= create()).then(
      (listen) => listen(request, response),
      (error) => {
        new Logger('Host').error(`The HTTP endpoints did not load. ${messageOf(error)}`);
        answerRefusal(response, new HttpRefusal(500, 'The endpoints did not load; see the log'));
      },
    );
}

async function close(server: Server): Promise<void> {
  const timer = setTimeout(() => server.closeAllConnections(), LAST_ANSWERS_MS);
  await once(server.close(), 'close');
  clearTimeout(timer);
}
