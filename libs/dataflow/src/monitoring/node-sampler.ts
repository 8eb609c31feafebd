import type { NodeInfo, NodeVisit } from '@dataflow-host/pipeline';
import { LatencyHistogram } from './latency-histogram';

const SHORTEST_REST_MS = 50;
/** Some hundred times what it costs to time one node, so runs with long loops are sampled more rarely. */
const REST_MS_PER_VISIT = 0.05;

/** Times the nodes of one run now and then. Timing every run would cost more than most nodes do. */
export class NodeSampler {
  private readonly histograms = new WeakMap<NodeInfo, LatencyHistogram>();
  private isDue = true;
  private visits = 0;

  latencyOf(node: NodeInfo): LatencyHistogram | undefined {
    return this.histograms.get(node);
  }

  /** An observer if this run is to be sampled. Whoever gets one calls `rest` when the run has ended. */
  take(): ((visit: NodeVisit) => void) | undefined {
    if (!this.isDue) return undefined;
    this.isDue = false;
    this.visits = 0;
    return this.observe;
  }

  rest(): void {
    setTimeout(() => (this.isDue = true), SHORTEST_REST_MS + this.visits * REST_MS_PER_VISIT).unref();
  }

  private readonly observe = Object.assign((visit: NodeVisit) => this.add(visit), { isSampling: true });

  private add({ node, milliseconds }: NodeVisit): void {
    let histogram = this.histograms.get(node);
    if (!histogram) this.histograms.set(node, (histogram = new LatencyHistogram()));
    histogram.add(milliseconds);
    this.visits++;
  }
}
