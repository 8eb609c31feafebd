import { type DynamicModule, Module } from '@nestjs/common';
import { ADAPTER_SETTINGS, type AdapterSettings } from './adapter-settings';
import { AdapterStatus } from './adapter-status';
import { AdapterService } from './adapter.service';
import { Deployer } from './deployment/deployer';
import { ReplicaReports } from './replica-reports';

/** Makes a host an OctoMesh adapter, which takes its pipelines from the controller. Needs `HostingModule`. */
@Module({
  providers: [
    AdapterService,
    Deployer,
    ReplicaReports,
    { provide: AdapterStatus, useExisting: AdapterService },
  ],
  exports: [AdapterStatus],
})
export class AdapterModule {
  static forRoot(settings: AdapterSettings): DynamicModule {
    return {
      module: AdapterModule,
      global: true,
      providers: [{ provide: ADAPTER_SETTINGS, useValue: settings }],
    };
  }
}
