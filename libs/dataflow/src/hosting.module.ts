import { createEventHub, EventHub } from '@dataflow-host/event-hub';
import { PipelineModule } from '@dataflow-host/pipeline';
import { ConfigurableModuleBuilder, Module } from '@nestjs/common';
import { DataflowLoader } from './definition/dataflow-loader';
import { DataflowSource, FileDataflowSource } from './definition/dataflow-source';
import { DEFAULT_SETTINGS, HOST_SETTINGS, type HostSettings } from './host-settings';
import { DataflowHost } from './hosting/dataflow-host';

/** Loads and compiles files, and starts nothing. */
@Module({ imports: [PipelineModule], providers: [DataflowLoader], exports: [DataflowLoader, PipelineModule] })
export class LoaderModule {}

export type HostOptions = Pick<HostSettings, 'paths'> & Partial<HostSettings>;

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
    { provide: DataflowSource, useClass: FileDataflowSource },
    DataflowHost,
  ],
  exports: [DataflowHost, EventHub, HOST_SETTINGS, LoaderModule],
})
export class HostingModule extends ConfigurableModuleClass {}
