import { addCounts, noRecords, type RecordCounts } from '@dataflow-host/pipeline';
import { LatencyHistogram } from '../monitoring/latency-histogram';
import { NodeSampler } from '../monitoring/node-sampler';
import { RunHistory } from '../monitoring/run-history';

/** What one pipeline has done in this process. A run is counted when it has ended, so the sums always hold. */
export class PipelineCounters {
  readonly records = noRecords();
  readonly runs = { succeeded: 0, failed: 0 };
  /** Failed runs that neither an error pipeline nor a caller took. */
  runsSetAside = 0;
  /** Failed runs whose event comes back later. */
  redeliveries = 0;
  readonly latency = new LatencyHistogram();
  readonly sampler = new NodeSampler();
  readonly history = new RunHistory();

  add(outcome: 'succeeded' | 'failed', counts: RecordCounts): void {
    this.runs[outcome]++;
    addCounts(this.records, counts);
  }
}
