import {
  type Bus,
  type Envelope,
  faultHeaders,
  fingerprint,
  freshCopyOf,
  inspectQueue,
  type OpenChannel,
  type OutgoingMessage,
  queueDestination,
  readEnvelope,
  readSetAsideHeaders,
  textOrUndefined,
  TRACE_HEADER,
  TypeMap,
  writeEnvelope,
} from '@dataflow-host/masstransit';
import type { GetMessage } from 'amqplib';
import type { PipelineAddress } from '../../contract/messages';
import { forOne, forSelected, selectedMessages } from '../../contract/selection';
import type {
  SetAsideKind,
  SetAsideMessage,
  SetAsideSelection,
  SetAsideStore,
} from '../../contract/set-aside';
import {
  COMMAND,
  DOCUMENT,
  EXECUTE,
  payloadOf,
  readDocument,
  REPLAY_HEADER,
  withoutAccessToken,
  writeDocument,
  writeEvent,
} from '../wire/contracts';
import type { Names } from '../wire/names';
import { browse, type Browsed } from './queue-browser';
import { takeReadingTurn } from './reading-turn';
import type { RoutesOf } from '../wire/routes';
import { translate } from '../wire/transport-errors';

interface DeadLetterQueue {
  readonly queue: string;
  /** Unless each message tells its own. */
  readonly kind?: SetAsideKind;
  readonly replayTo: string;
}

const PAGE = { messages: 1000, characters: 2 ** 21 };

type Entry = Browsed & { readonly message: SetAsideMessage; readonly source: DeadLetterQueue };

/** Requests are replayed through a durable queue of our own, since theirs exist only while a host runs. */
export function deadLetterQueuesOf({ events, ticks, own, replay }: Names): DeadLetterQueue[] {
  return [
    { queue: `${events}_error`, kind: 'event', replayTo: events },
    { queue: `${events}_skipped`, kind: 'skipped', replayTo: events },
    { queue: `${ticks}_error`, kind: 'tick', replayTo: ticks },
    { queue: `${ticks}_skipped`, kind: 'skipped', replayTo: ticks },
    { queue: `${own}_error`, replayTo: replay },
    { queue: `${own}_skipped`, kind: 'skipped', replayTo: replay },
  ];
}

export class BrokerSetAsideStore implements SetAsideStore {
  constructor(
    private readonly bus: Bus,
    private readonly routesOf: RoutesOf,
  ) {}

  add(
    pipeline: PipelineAddress,
    { kind, value, reason }: { kind: 'run' | 'records'; value: string; reason: string },
    signal?: AbortSignal,
  ): Promise<void> {
    return this.store(pipeline, writeDocument(kind, value), { message: reason }, signal);
  }

  /** For what failed without having come through a queue. */
  async store(pipeline: PipelineAddress, message: OutgoingMessage, error: unknown, signal?: AbortSignal) {
    const { names, ownErrors } = this.routesOf(pipeline);
    const { content, properties } = writeEnvelope(message);
    const headers = faultHeaders(error, this.bus.addressOf(names.replay, false));
    await this.bus.publisher
      .send(ownErrors, { content, properties: { ...properties, headers } }, signal)
      .catch(translate);
  }

  /** Sorts a page at a time: a quorum queue puts what an earlier listing has looked at behind what it has not. */
  async *list(pipeline: PipelineAddress, selection: SetAsideSelection = {}): AsyncIterable<SetAsideMessage> {
    const page: SetAsideMessage[] = [];
    let characters = 0;
    for await (const message of selectedMessages(this.entries(pipeline), selection)) {
      characters += message.value.length;
      if (page.push(message) < PAGE.messages && characters < PAGE.characters) continue;
      yield* page.splice(0).sort(byTime);
      characters = 0;
    }
    yield* page.sort(byTime);
  }

  replay(pipeline: PipelineAddress, selection: SetAsideSelection = {}): Promise<number> {
    return forSelected(this.entries(pipeline), selection, async ({ raw, channel, source }) => {
      await this.bus.publisher.send(
        queueDestination(source.replayTo),
        freshCopyOf(raw, { [REPLAY_HEADER]: true }),
        channel,
      );
      channel.raw.ack(raw);
    });
  }

  /** An event stays an event, since a .NET adapter may be the one that takes it. All else becomes a run's input. */
  replayMended(pipeline: PipelineAddress, id: string, input: string): Promise<boolean> {
    const { events, replay } = this.routesOf(pipeline).names;
    return forOne(this.entries(pipeline), id, async ({ raw, channel, source }) => {
      const isEvent = source.replayTo === events;
      const mended = isEvent
        ? writeEvent(pipeline, {
            value: input,
            senderRtId: pipeline.pipelineRtId,
            transactionStarted: new Date().toISOString(),
            externalReceived: null,
            hops: 0,
            traceParent: textOrUndefined(envelopeOrNothing(raw.content)?.headers?.[TRACE_HEADER]),
          })
        : writeDocument('run', input);
      const { content, properties } = writeEnvelope(mended);
      this.bus.checkSize(content);
      const frame = {
        content,
        properties: { ...properties, headers: { ...(properties.headers as object), [REPLAY_HEADER]: true } },
      };
      await this.bus.publisher.send(queueDestination(isEvent ? events : replay), frame, channel);
      channel.raw.ack(raw);
    });
  }

  purge(pipeline: PipelineAddress, selection: SetAsideSelection = {}): Promise<number> {
    return forSelected(this.entries(pipeline), selection, ({ raw, channel }) => channel.raw.ack(raw));
  }

  /** Merges the queues by time. */
  private async *entries(pipeline: PipelineAddress): AsyncGenerator<Entry> {
    const { names } = this.routesOf(pipeline);
    const heads = new Map<AsyncGenerator<Browsed, void>, Entry>();
    const advance = async (reader: AsyncGenerator<Browsed, void>, source: DeadLetterQueue) => {
      const { value } = await reader.next();
      if (value) heads.set(reader, { ...value, source, message: describe(value.raw, source, names) });
      else heads.delete(reader);
    };
    let turn: OpenChannel | undefined;
    try {
      for (const source of deadLetterQueuesOf(names)) {
        if (!(await inspectQueue(this.bus.receiving, source.queue))) continue;
        turn ??= await takeReadingTurn(this.bus, `${names.own}::reading`);
        await advance(browse(this.bus, source.queue), source);
      }
      while (heads.size > 0) {
        const [reader, entry] = [...heads].reduce((a, b) => (byTime(b[1].message, a[1].message) < 0 ? b : a));
        yield entry;
        await advance(reader, entry.source);
      }
    } finally {
      await Promise.all([...heads.keys()].map((reader) => reader.return(undefined)));
      await turn?.close();
    }
  }
}

const timeOf = ({ time }: SetAsideMessage) => Date.parse(time ?? '') || 0;
const byTime = (a: SetAsideMessage, b: SetAsideMessage) => timeOf(a) - timeOf(b);
const ownKinds = new TypeMap({ [COMMAND]: 'command', [EXECUTE]: 'execute', [DOCUMENT]: 'document' } as const);

function describe(raw: GetMessage, source: DeadLetterQueue, names: Names): SetAsideMessage {
  const { reason, time, input, attempts } = readSetAsideHeaders(raw.properties.headers);
  // .NET keeps the token in what it sets aside.
  const content = withoutAccessToken(raw.content);
  const envelope = envelopeOrNothing(content);
  const ownKind = envelope && ownKinds.find(envelope.messageType);
  const kind = ownKind === 'document' ? envelope && readDocument(envelope.message).kind : ownKind;
  return {
    id: envelope?.messageId ?? fingerprint(raw),
    kind: source.kind ?? kind ?? (input?.includes(names.commands) ? 'command' : 'execute'),
    place: source.queue,
    reason,
    time,
    attempts: attempts > 1 ? attempts : undefined,
    value: (envelope && payloadOf(envelope.message)) ?? content.toString(),
  };
}

function envelopeOrNothing(content: Buffer): Envelope | undefined {
  try {
    return readEnvelope(content);
  } catch {
    return undefined;
  }
}
