import { DataflowLoader, type HostOptions, HostingModule, type HostSettings } from '@dataflow-host/dataflow';
import type { DynamicModule, INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { AdapterSettings } from '../adapter/adapter-settings';
import { AppModule } from '../app.module';
import type { HttpSettings } from '../http/server/http-settings';

const plugins: DynamicModule[] = [];

/** Gives the nodes of a plugin to every application that is created from now on. */
export function addPlugin(plugin: DynamicModule): void {
  plugins.push(plugin);
}

/** Without options, an application that only loads files. With them, a host that is running. */
export function createApplication(host?: HostOptions): Promise<INestApplicationContext> {
  const root = AppModule.with(...plugins, ...(host ? [HostingModule.forRoot(host)] : []));
  return NestFactory.createApplicationContext(root, { abortOnError: false });
}

/** A host that is running, with its HTTP server. */
export async function createHttpApplication(
  settings: HostSettings,
  http: HttpSettings,
  adapter?: AdapterSettings,
): Promise<INestApplicationContext> {
  const { ListenError, serve, ServerModule } = await import('../http/serve');
  const asAdapter = adapter
    ? [(await import('../adapter/adapter.module')).AdapterModule.forRoot(adapter)]
    : [];
  // The server comes first, so that no pipeline starts in a host that cannot have its port.
  const root = AppModule.with(
    ServerModule.forRoot(http),
    ...plugins,
    HostingModule.forRoot(settings),
    ...asAdapter,
  );
  return serve(root).catch(async (error: unknown) => {
    // Mistakes in the files come first, whether or not the port is free.
    if (error instanceof ListenError)
      (await createApplication()).get(DataflowLoader).load(settings.paths, settings).problems.throwIfErrors();
    throw error;
  });
}
