import { createEventHub, EventHub } from '@dataflow-host/event-hub';
import { ConfigurableModuleBuilder, Module } from '@nestjs/common';
import { Fleet } from './fleet/fleet';
import { DEFAULT_SETTINGS, HOST_SETTINGS, type HostSettings } from './host-settings';
import { FileDeployer } from './sources/file-deployer';
import { DataflowHost } from './supervision/dataflow-host';
import { LoaderModule } from './loader.module';

export type HostOptions = Partial<HostSettings>;

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<HostOptions>()
  .setClassMethodName('forRoot')
  .setExtras({}, (definition) => ({ ...definition, global: true }))
  .build();

function withDefaults(options: HostOptions): HostSettings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_SETTINGS, ...(Object.fromEntries(given) as HostOptions) };
}

/** Hosts DataFlows with whichever nodes the application provides. */
@Module({
  imports: [LoaderModule],
  providers: [
    { provide: HOST_SETTINGS, inject: [MODULE_OPTIONS_TOKEN], useFactory: withDefaults },
    { provide: EventHub, inject: [HOST_SETTINGS], useFactory: createEventHub },
    DataflowHost,
    FileDeployer,
    Fleet,
  ],
  exports: [DataflowHost, FileDeployer, Fleet, EventHub, HOST_SETTINGS, LoaderModule],
})
export class HostingModule extends ConfigurableModuleClass {}
