import { HOST_SETTINGS, type HostSettings } from '@dataflow-host/dataflow';
import { WebRoutes } from '@dataflow-host/nodes';
import { type DynamicModule, Module } from '@nestjs/common';
import { AccessPolicy } from '../../access/access-policy';
import { DataflowApiModule } from '../api/api.module';
import { DataflowConsoleModule } from '../console/console.module';
import { DataflowHealthModule } from '../health/health.module';
import { DataflowMetricsModule } from '../metrics/metrics.module';
import { PipelineDirectory } from '../pipeline-directory';
import { HttpListener } from './http-listener';
import { HTTP_SETTINGS, type HttpSettings } from './http-settings';

/** The HTTP side of the stock host. Its endpoints are the modules that an embedding app can import. */
@Module({
  imports: [DataflowHealthModule, DataflowMetricsModule, DataflowApiModule, DataflowConsoleModule],
  providers: [
    HttpListener,
    PipelineDirectory,
    {
      provide: WebRoutes,
      inject: [AccessPolicy, HOST_SETTINGS],
      useFactory: (access: AccessPolicy, settings: HostSettings) => new WebRoutes(access, settings),
    },
  ],
  exports: [AccessPolicy, PipelineDirectory, WebRoutes],
})
export class ServerModule {
  static forRoot(settings: HttpSettings): DynamicModule {
    const providers = [
      { provide: HTTP_SETTINGS, useValue: settings },
      { provide: AccessPolicy, useValue: new AccessPolicy(settings) },
    ];
    return { module: ServerModule, global: true, providers };
  }
}
