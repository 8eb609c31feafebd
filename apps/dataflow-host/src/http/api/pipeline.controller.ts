import {
  DataflowHost,
  describeFailure,
  HOST_SETTINGS,
  type HostSettings,
  type HostedPipeline,
  runTrial,
} from '@dataflow-host/dataflow';
import { EventHub, type SetAsideSelection, type SetAsideStore } from '@dataflow-host/event-hub';
import { didYouMean, type Json, parseDocument } from '@dataflow-host/pipeline';
import {
  BadRequestException,
  Body,
  ConflictException,
  Controller,
  Get,
  HttpCode,
  Inject,
  Logger,
  NotFoundException,
  Param,
  Post,
  Query,
  ServiceUnavailableException,
} from '@nestjs/common';
import { count } from '../../text/wording';
import { Exposes } from '../../access/access.guard';
import { idOf, PipelineDirectory, type ListedPipeline } from '../pipeline-directory';
import type * as Api from './api-types';
import { pipelineView, runView, setAsideView } from './views';

const MOST_LISTED = 1000;

/** A body as it arrives, before it is checked. */
type Unchecked<Body> = { readonly [Key in keyof Body]?: unknown } | null | undefined;

@Controller('api/pipelines/:id')
@Exposes('data')
export class PipelineController {
  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly directory: PipelineDirectory,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {}

  @Get()
  async view(@Param('id') id: string): Promise<Api.PipelineView> {
    return pipelineView(this.find(id, await this.directory.withFigures()));
  }

  @Get('runs')
  runs(@Param('id') id: string): Api.RunView[] {
    return this.find(id).hosted?.counters.history.runs.newestFirst().map(runView) ?? [];
  }

  @Get('errors')
  errors(@Param('id') id: string): Api.ErrorView[] {
    return this.find(id).hosted?.counters.history.errors.newestFirst() ?? [];
  }

  @Get('set-aside')
  async setAside(@Param('id') id: string, @Query('limit') written = '100'): Promise<Api.SetAsideView[]> {
    const { address } = this.find(id).definition;
    const limit = Number(written);
    if (!Number.isInteger(limit) || limit < 1 || limit > MOST_LISTED)
      throw new BadRequestException(`The limit must be a whole number from 1 to ${MOST_LISTED}`);
    return this.withStore(async (store) => {
      const views: Api.SetAsideView[] = [];
      for await (const message of store.list(address, { limit })) views.push(setAsideView(message));
      return views;
    });
  }

  @Post('set-aside/replay')
  @HttpCode(200)
  async replay(
    @Param('id') id: string,
    @Body() body: Unchecked<Api.ReplayRequest>,
  ): Promise<Api.ReplayResult> {
    const { address, name } = this.find(id).definition;
    const selection = selectionOf(body);
    const replayed = await this.withStore((store) => store.replay(address, selection));
    this.directory.figures.expire();
    new Logger(name).log(`Replaying ${count(replayed, 'message')}, as the API asked`);
    return { replayed };
  }

  @Post('pause')
  @HttpCode(200)
  pause(@Param('id') id: string): Promise<Api.PipelineView> {
    return this.setPaused(id, true);
  }

  @Post('resume')
  @HttpCode(200)
  resume(@Param('id') id: string): Promise<Api.PipelineView> {
    return this.setPaused(id, false);
  }

  @Post('trial')
  @HttpCode(200)
  trial(@Param('id') id: string, @Body() body: Unchecked<Api.TrialRequest>): Promise<Api.TrialResult> {
    const { definition } = this.findHosted(id);
    const input = this.inputOf(body);
    return runTrial(definition.compileCopy!(), input);
  }

  private inputOf(body: Unchecked<Api.TrialRequest>): Json {
    if (typeof body?.input !== 'string')
      throw new BadRequestException('Send the document as JSON text, such as {"input": "{}"}');
    try {
      return parseDocument(body.input, this.settings.maxDepth);
    } catch (error) {
      throw new BadRequestException(describeFailure(error));
    }
  }

  private async setPaused(id: string, isPaused: boolean): Promise<Api.PipelineView> {
    const pipeline = this.findHosted(id);
    await this.host.setPaused(pipeline, isPaused).catch((error) => {
      throw new ConflictException(describeFailure(error));
    });
    this.directory.figures.expire();
    new Logger(pipeline.definition.name).log(`${isPaused ? 'Paused' : 'Resumed'}, as the API asked`);
    return this.view(id);
  }

  private async withStore<Result>(use: (store: SetAsideStore) => Promise<Result>): Promise<Result> {
    const { status, setAside } = this.hub;
    if (status.state !== 'connected')
      throw new ServiceUnavailableException(
        describeFailure(`The broker is not available: ${status.reason ?? 'the connection is closed'}`),
      );
    return use(setAside).catch((error) => {
      throw new ServiceUnavailableException(describeFailure(error));
    });
  }

  private find(id: string, pipelines = this.directory.pipelines): ListedPipeline {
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

  private findHosted(id: string): HostedPipeline {
    const { hosted, definition } = this.find(id);
    if (!hosted) throw new ConflictException(`${definition.name} does not run here`);
    return hosted;
  }
}

function selectionOf(body: Unchecked<Api.ReplayRequest>): SetAsideSelection {
  const { ids, all } = body ?? {};
  if (all === true && ids === undefined) return {};
  if (all || !Array.isArray(ids) || ids.some((id) => typeof id !== 'string'))
    throw new BadRequestException('Send either {"ids": ["…"]} or {"all": true}');
  const wanted = new Set(ids);
  return { matches: ({ id }) => wanted.has(id) };
}
