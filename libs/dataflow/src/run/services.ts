import type { EventHub, PipelineAddress } from '@dataflow-host/event-hub';
import type { HostSettings } from '../host-settings';
import type { RunIndex } from '../monitoring/run-index';
import type { Admission } from './admission';
import type { PipelineCounters } from './pipeline-counters';
import type { RunListener } from './run-monitor';

/** What all pipelines of a host share. */
export interface HostServices {
  readonly hub: EventHub;
  readonly settings: HostSettings;
  readonly runListeners: readonly RunListener[];
  /** Told before each send to a pipeline that does not run here. */
  readonly onSendElsewhere?: (target: PipelineAddress) => void;
  readonly runIndex: RunIndex;
}

/** What stays when a reload gives a pipeline new nodes. */
export interface RunnerServices extends HostServices {
  readonly counters: PipelineCounters;
  readonly admission: Admission;
}
