import { type HostOptions, HostingModule, LoaderModule } from '@dataflow-host/dataflow';
import { NodesModule } from '@dataflow-host/nodes';
import { type DynamicModule, type INestApplicationContext, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

@Module({ imports: [NodesModule, LoaderModule] })
class AppModule {}

const plugins: DynamicModule[] = [];

/** Gives the nodes of a plugin to every application that is created from now on. */
export function addPlugin(plugin: DynamicModule): void {
  plugins.push(plugin);
}

/** The application: all nodes, and what a command needs beyond them. */
export function appModule(...imports: NonNullable<DynamicModule['imports']>): DynamicModule {
  return { module: AppModule, imports: [...plugins, ...imports] };
}

/** Without options, an application that only loads files. With them, a host that is running. */
export function createApplication(host?: HostOptions): Promise<INestApplicationContext> {
  const root = host ? appModule(HostingModule.forRoot(host)) : appModule();
  return NestFactory.createApplicationContext(root, { abortOnError: false });
}
