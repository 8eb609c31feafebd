import { LoaderModule } from '@dataflow-host/dataflow';
import { NodesModule } from '@dataflow-host/nodes';
import { type DynamicModule, Module } from '@nestjs/common';

/** The root of every command's application. On its own it has all built-in nodes, and can load DataFlows. */
@Module({ imports: [NodesModule, LoaderModule] })
export class AppModule {
  /** Adds what a command needs beyond that: plugins, the host and its HTTP server. */
  static with(...imports: DynamicModule[]): DynamicModule {
    return { module: AppModule, imports };
  }
}
