import { HostingModule } from '@dataflow-host/dataflow';
import { NodesModule, WebRoutes } from '@dataflow-host/nodes';
import { ConfigurableModuleBuilder, Global, Module } from '@nestjs/common';
import { AccessPolicy } from '../access/access-policy';
import { DataflowHealthIndicator } from '../http/health/dataflow.health';
import { PipelineDirectory } from '../http/pipeline-directory';
import { accessPolicy, DATAFLOW_OPTIONS, type DataflowOptions, hostOptions } from './dataflow-options';
import { Dataflows } from './dataflows.service';
import { EmbeddedRoutes } from './embedded-routes';

const { ConfigurableModuleClass } = new ConfigurableModuleBuilder<DataflowOptions>({
  optionsInjectionToken: DATAFLOW_OPTIONS,
})
  .setClassMethodName('forRoot')
  .build();

/** Hosts DataFlows within a Nest app, with the built-in nodes and every `@PipelineNode` provider of the app. */
@Global()
@Module({
  imports: [NodesModule, HostingModule.forRootAsync({ inject: [DATAFLOW_OPTIONS], useFactory: hostOptions })],
  providers: [
    Dataflows,
    DataflowHealthIndicator,
    PipelineDirectory,
    { provide: AccessPolicy, inject: [DATAFLOW_OPTIONS], useFactory: accessPolicy },
    { provide: WebRoutes, useClass: EmbeddedRoutes },
  ],
  exports: [Dataflows, DataflowHealthIndicator, PipelineDirectory, AccessPolicy, WebRoutes, DATAFLOW_OPTIONS],
})
export class DataflowModule extends ConfigurableModuleClass {}
