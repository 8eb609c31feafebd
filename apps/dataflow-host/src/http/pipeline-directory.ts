import {
  type DataflowDefinition,
  DataflowHost,
  FiguresCache,
  type PipelineSupervisor,
  type PipelineDefinition,
} from '@dataflow-host/dataflow';
import { EventHub, type QueueFigures } from '@dataflow-host/event-hub';
import { didYouMean } from '@dataflow-host/pipeline';
import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';

export interface ListedPipeline {
  readonly dataflow: DataflowDefinition;
  readonly definition: PipelineDefinition;
  /** Present if it runs here. */
  readonly hosted?: PipelineSupervisor;
  readonly figures?: QueueFigures;
}

/** Unique in the host, and safe in a URL. */
export function idOf({ address }: PipelineDefinition): string {
  return `${address.tenantId}.${address.pipelineRtId}`;
}

/** The host's pipelines, as the endpoints see them. */
@Injectable()
export class PipelineDirectory {
  readonly figures: FiguresCache;

  constructor(
    private readonly host: DataflowHost,
    hub: EventHub,
  ) {
    this.figures = new FiguresCache(host, hub);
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

  async withFigures(): Promise<ListedPipeline[]> {
    const figures = await this.figures.read();
    return this.pipelines.map((pipeline) => ({ ...pipeline, figures: figures.get(pipeline.definition) }));
  }

  /** By id, rtId or name. */
  find(id: string, pipelines = this.pipelines): ListedPipeline {
    const wanted = id.toLowerCase();
    const [found, rival] = pipelines.filter(({ definition }) =>
      [idOf(definition), definition.address.pipelineRtId, definition.name].some(
        (name) => name.toLowerCase() === wanted,
      ),
    );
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
