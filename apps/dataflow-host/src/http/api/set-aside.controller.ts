import {
  describeFailure,
  HOST_SETTINGS,
  type HostSettings,
  replayInputOf,
  secrets,
} from '@dataflow-host/dataflow';
import {
  EventHub,
  type PipelineAddress,
  type SetAsideMessage,
  type SetAsideStore,
} from '@dataflow-host/event-hub';
import {
  Body,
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
import { Exposes } from '../../access/access.guard';
import { matcherOf } from '../../set-aside-filter';
import { count } from '../../text/wording';
import { PipelineDirectory } from '../pipeline-directory';
import type * as Api from './api-types';
import { parseInput } from './parse-input';
import { SchemaPipe } from './schema.pipe';

const LONGEST_LISTED_VALUE = 16 * 1024;

@Controller('api/pipelines/:id/set-aside')
@Exposes('data')
export class SetAsideController {
  constructor(
    private readonly hub: EventHub,
    private readonly directory: PipelineDirectory,
    @Inject(HOST_SETTINGS) private readonly settings: HostSettings,
  ) {}

  @Get()
  list(
    @Param('id') id: string,
    @Query(new SchemaPipe('SetAsideQuery')) { limit, offset, filter, since }: Api.SetAsideQuery,
  ): Promise<Api.SetAsideView[]> {
    const { address } = this.directory.find(id).definition;
    return this.withStore(async (store) => {
      const views: Api.SetAsideView[] = [];
      let position = 0;
      for await (const message of store.list(address, {
        matches: matcherOf({ filter, since }),
        limit: offset + limit,
      }))
        if (position++ >= offset) views.push(viewOf(message));
      return views;
    });
  }

  @Get(':message')
  async content(@Param('id') id: string, @Param('message') messageId: string): Promise<Api.SetAsideContent> {
    const { address } = this.directory.find(id).definition;
    const found = await this.withStore(async (store) => {
      for await (const message of store.list(address, { matches: matcherOf({ ids: [messageId] }), limit: 1 }))
        return message;
    });
    if (!found) throw new NotFoundException('That message is no longer set aside');
    const [value, input] = [secrets.mask(found.value), replayInputOf(found)];
    return {
      value,
      input: input === found.value ? undefined : secrets.mask(input),
      isMasked: value !== found.value,
    };
  }

  @Post('replay')
  @HttpCode(200)
  async replay(
    @Param('id') id: string,
    @Body(new SchemaPipe('ReplayRequest')) selection: Api.ReplayRequest,
  ): Promise<Api.ReplayResult> {
    const matches = matcherOf(selection);
    return {
      replayed: await this.change(id, 'Replayed', (store, address) => store.replay(address, { matches })),
    };
  }

  @Post(':message/replay')
  @HttpCode(200)
  async replayMended(
    @Param('id') id: string,
    @Param('message') messageId: string,
    @Body(new SchemaPipe('MendedMessage')) { input }: Api.MendedMessage,
  ): Promise<Api.ReplayResult> {
    parseInput(input, this.settings);
    const replayed = await this.change(id, 'Mended and replayed', async (store, address) =>
      Number(await store.replayMended(address, messageId, input)),
    );
    if (replayed === 0) throw new NotFoundException('That message is no longer set aside');
    return { replayed };
  }

  @Post('purge')
  @HttpCode(200)
  async purge(
    @Param('id') id: string,
    @Body(new SchemaPipe('PurgeRequest')) selection: Api.PurgeRequest,
  ): Promise<Api.PurgeResult> {
    const matches = matcherOf(selection);
    return { purged: await this.change(id, 'Purged', (store, address) => store.purge(address, { matches })) };
  }

  private async change(
    id: string,
    done: string,
    act: (store: SetAsideStore, address: PipelineAddress) => Promise<number>,
  ): Promise<number> {
    const { definition } = this.directory.find(id);
    const { address, name } = definition;
    const amount = await this.withStore((store) => act(store, address));
    this.directory.statistics.expire(definition);
    new Logger(name).log(`${done} ${count(amount, 'message')}, as the API asked`);
    return amount;
  }

  private async withStore<Result>(use: (store: SetAsideStore) => Promise<Result>): Promise<Result> {
    const { transport, setAside } = this.hub;
    const { status } = transport;
    if (status.state !== 'connected')
      throw new ServiceUnavailableException(
        describeFailure(`The broker is not available: ${status.reason ?? 'the connection is closed'}`),
      );
    return use(setAside).catch((error) => {
      throw new ServiceUnavailableException(describeFailure(error));
    });
  }
}

function viewOf({ id, kind, place, reason, attempts, time, value }: SetAsideMessage): Api.SetAsideView {
  return {
    id,
    kind,
    place,
    reason: describeFailure(reason),
    attempts,
    time,
    value: secrets.excerpt(value, LONGEST_LISTED_VALUE),
  };
}
