import { ignore, TooLargeError } from '@dataflow-host/common';
import {
  type Bus,
  type ConsumeContext,
  type EndpointOptions,
  inspectQueue,
  type MassTransitServer,
  type ReceiveEndpoint,
} from '@dataflow-host/masstransit';
import type {
  CommandHandler,
  ExecuteHandler,
  ExecuteOptions,
  ReplayHandler,
  SubscribeOptions,
  Subscription,
  TickOptions,
} from '../../contract/transport';
import { replayCommand, replayExecute } from '../../handlers/replays';
import { oversizedResult } from '../../handlers/direct-requests';
import { Receivers } from '../../handlers/receivers';
import type { PipelineAddress } from '../../contract/messages';
import { pipelineKey } from '../../contract/pipeline-key';
import * as contracts from '../wire/contracts';
import type { RoutesOf } from '../wire/routes';
import { prefetchFor, withParts } from './subscriptions';

/** Turns a pipeline's handlers of requests, ticks and replays into receive endpoints. */
export class Subscriber {
  /** The command handlers that senders in this process may call directly. */
  readonly shortcuts = new Receivers<CommandHandler>();
  private readonly commands = new Receivers<CommandHandler>();
  private readonly executes = new Receivers<ExecuteHandler>();

  constructor(
    private readonly bus: Bus,
    private readonly server: MassTransitServer,
    private readonly routesOf: RoutesOf,
  ) {}

  onCommand(pipeline: PipelineAddress, handler: CommandHandler, options: SubscribeOptions): Subscription {
    const key = pipelineKey(pipeline);
    const answer = async (context: ConsumeContext) => {
      const command = contracts.readData(context, pipeline);
      const reply = await handler(command, context);
      try {
        context.respond(contracts.writeCommandReply(reply, command.hops > 0));
      } catch (error) {
        if (!(error instanceof TooLargeError)) throw error;
        context.respond(contracts.writeCommandReply(oversizedResult(error)));
      }
    };
    const { names } = this.routesOf(pipeline);
    const endpoint = this.consumeRequests(pipeline, names.commands, { [contracts.COMMAND]: answer }, options);

    // The last word on who owns the queue stands while the broker is away.
    let shortcut: Subscription | undefined;
    let closing = false;
    endpoint.on('change', () => {
      if (endpoint.state === 'standing-by') void shortcut?.close();
      if (endpoint.state !== 'consuming' || closing || shortcut?.state === 'consuming') return;
      shortcut = this.shortcuts.add(key, handler);
    });
    const forReplays = this.commands.add(key, handler);
    return withParts(endpoint, () => {
      closing = true;
      return [shortcut, forReplays];
    });
  }

  onExecute(pipeline: PipelineAddress, handler: ExecuteHandler, options: ExecuteOptions): Subscription {
    const { names } = this.routesOf(pipeline);
    const run = (context: ConsumeContext) =>
      handler(contracts.readExecute(context, pipeline), (reply) =>
        context.respond(contracts.writeExecuteReply(reply)),
      );
    const consume = (queue: string) =>
      this.consumeRequests(pipeline, queue, { [contracts.EXECUTE]: run }, options);
    const older = options.isSoleExecuteTarget ? consume(names.olderExecute) : undefined;
    const forReplays = this.executes.add(pipelineKey(pipeline), handler);
    return withParts(consume(names.execute), () => [older, forReplays]);
  }

  onTick(pipeline: PipelineAddress, handler: () => Promise<void>, options: TickOptions) {
    const queue = this.routesOf(pipeline).names.ticks;
    const newerWaits = async () =>
      (await inspectQueue(this.bus.receiving, queue).catch(ignore))?.messageCount;
    const tick = async ({ envelope }: ConsumeContext) => {
      contracts.addressedTo(pipeline, envelope.message);
      if (options.concurrent || !(await newerWaits())) await handler();
    };
    const prefetch = options.concurrent ? options.concurrency : 1;
    return this.consume({
      queue,
      prefetch,
      handlers: { [contracts.TICK]: tick, [contracts.OLDER_TICK]: tick },
    });
  }

  onReplay(pipeline: PipelineAddress, handler: ReplayHandler): Subscription {
    const { names } = this.routesOf(pipeline);
    const run = <H>(receivers: Receivers<H>, kind: string, work: (handler: H) => Promise<void>) => {
      const receiver = receivers.newest(pipelineKey(pipeline));
      return receiver?.run(work) ?? Promise.reject(new Error(`The pipeline takes no ${kind} now`));
    };
    return this.consume({
      queue: names.replay,
      prefetch: 1,
      setAsideAs: names.own,
      handlers: {
        [contracts.DOCUMENT]: (context) =>
          handler({
            ...contracts.readDocument(context.envelope.message),
            messageId: context.messageId,
            isReplay: contracts.isReplay(context),
          }),
        [contracts.COMMAND]: (context) =>
          run(this.commands, 'commands', (command) =>
            replayCommand(command, contracts.readData(context, pipeline)),
          ),
        [contracts.EXECUTE]: (context) =>
          run(this.executes, 'execute requests', (execute) =>
            replayExecute(execute, contracts.readExecute(context, pipeline)),
          ),
      },
    });
  }

  /** .NET declares the error queues of these endpoints as temporary, so ours have other names. */
  private consumeRequests(
    pipeline: PipelineAddress,
    queue: string,
    handlers: EndpointOptions['handlers'],
    options: SubscribeOptions,
  ): ReceiveEndpoint {
    const setAsideAs = this.routesOf(pipeline).names.own;
    return this.consume({ queue, handlers, prefetch: prefetchFor(options), temporary: true, setAsideAs });
  }

  private consume(options: EndpointOptions): ReceiveEndpoint {
    return this.server.addEndpoint({ ...options, redact: contracts.withoutAccessToken });
  }
}
