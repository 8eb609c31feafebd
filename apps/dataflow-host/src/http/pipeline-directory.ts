import {
  type DataflowDefinition,
  DataflowHost,
  type PipelineDefinition,
  type PipelineSupervisor,
  StatisticsCache,
} from '@dataflow-host/dataflow';
import { EventHub, pipelineKey, type QueueStatistics } from '@dataflow-host/event-hub';
import { didYouMean } from '@dataflow-host/pipeline';
import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';

export interface ListedPipeline {
  readonly dataflow: DataflowDefinition;
  readonly definition: PipelineDefinition;
  /** Present if it runs here. */
  readonly hosted?: PipelineSupervisor;
  readonly queues?: QueueStatistics;
}

export function idOf({ address }: PipelineDefinition): string {
  return pipelineKey(address);
}

/** The host's pipelines, as the endpoints see them. */
@Injectable()
export class PipelineDirectory {
  readonly statistics: StatisticsCache;

  constructor(
    private readonly host: DataflowHost,
    hub: EventHub,
  ) {
    this.statistics = new StatisticsCache(hub.transport);
  }

  /** All pipelines of all DataFlows, wherever they run. */
  get pipelines(): ListedPipeline[] {
    const hosted = new Map(this.host.pipelines.map((pipeline) => [idOf(pipeline.definition), pipeline]));
    return this.host.dataflows.flatMap((dataflow) =>
      dataflow.pipelines.map((definition) => ({
        dataflow,
        definition,
        hosted: hosted.get(idOf(definition)),
      })),
    );
  }

  /** @param firstWaitMs See `StatisticsCache.read`. */
  async withQueues(firstWaitMs?: number): Promise<ListedPipeline[]> {
    const definitions = this.host.dataflows.flatMap(({ pipelines }) => pipelines);
    const statistics = await this.statistics.read(definitions, firstWaitMs);
    return this.pipelines.map((pipeline) => ({
      ...pipeline,
      queues: statistics.get(idOf(pipeline.definition)),
    }));
  }

  /** By id, rtId or name. A tenant and a dot may come before the rtId. */
  find(id: string, pipelines = this.pipelines): ListedPipeline {
    const wanted = id.toLowerCase();
    const [found, rival] = pipelines.filter(({ definition }) => {
      const { tenantId, pipelineRtId } = definition.address;
      const names = [idOf(definition), pipelineRtId, `${tenantId}.${pipelineRtId}`, definition.name];
      return names.some((name) => name.toLowerCase() === wanted);
    });
    if (rival) throw new ConflictException(`Several pipelines go by '${id}'. Use the id from the overview.`);
    if (found) return found;
    const names = pipelines.map(({ definition }) => definition.name);
    throw new NotFoundException(`There is no pipeline '${id}'.${didYouMean(id, names)}`);
  }

  findHosted(id: string): PipelineSupervisor {
    const { hosted, definition } = this.find(id);
    if (!hosted) throw new ConflictException(`${definition.name} does not run here`);
    return hosted;
  }
}
