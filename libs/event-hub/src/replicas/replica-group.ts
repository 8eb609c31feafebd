import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { ignore, messageOf, within } from '@dataflow-host/common';
import { Logger } from '@nestjs/common';
import type { GroupLink, OpenLink } from './group-link';
import {
  type Answer,
  decode,
  encode,
  type GroupMessage,
  type Question,
  type Replica,
} from './group-messages';
import { Seal } from './seal';

/** How long a question waits for a link that is not open, before it goes to this replica alone. */
const OPENING_MS = 2000;
/** How long a replica that went without a farewell is listed as silent. */
const REMEMBER_MS = 60_000;
const logger = new Logger('EventHub');

/** What the members of a group can be asked, as one method for each topic. Bodies and answers travel as JSON. */
export type Topics<Self> = { [Topic in keyof Self]: (body: never, from: Replica) => unknown };
type BodyOf<Handler> = Handler extends (body: infer Body, from: Replica) => unknown ? Body : never;
type AnswerOf<Handler> = Handler extends (...args: never[]) => infer Result ? Awaited<Result> : never;

export interface GroupOptions<Handlers> {
  /** Without them, this process only asks and is no member, as a command line does. */
  readonly handlers?: Handlers;
  /** Encrypts all messages. Replicas with different secrets form different groups. */
  readonly secret?: string;
  /** While the broker is away, a question goes to this replica alone at once, and does not wait for the link. */
  readonly isPrompt?: boolean;
  /** Called each time the link to the others has opened: whatever they said meanwhile is lost. */
  readonly onConnected?: () => void;
}

export interface Poll<Result> {
  readonly answers: readonly { readonly replica: Replica; readonly answer: Result }[];
  /** Those whose handler threw, or that do not know the topic. */
  readonly failures: readonly { readonly replica: Replica; readonly error: string }[];
  /** Those that were heard within the last minute, did not answer now, and have not said that they stop. */
  readonly silent: readonly (Replica & { readonly lastHeardAt: string })[];
  /** How many are connected to the broker and did not answer. Undefined if the broker could not be asked. */
  readonly unanswered: number | undefined;
}

/** Processes that can ask each other. Nothing is stored or repeated, so ask again if it matters. */
export class ReplicaGroup<Handlers extends Topics<Handlers>> {
  /** Absent without a broker. */
  private readonly link?: GroupLink;
  private readonly seal?: Seal;
  /** Emits `opened`, and each answer under the id of its question. */
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly heard = new Map<string, { replica: Replica; at: number }>();
  private lastComplaint?: string;

  constructor(
    private readonly name: string,
    readonly self: Replica,
    private readonly options: GroupOptions<Handlers>,
    openLink?: OpenLink,
  ) {
    this.seal = options.secret === undefined ? undefined : new Seal(options.secret, name);
    this.link = openLink?.({
      group: this.seal ? `${name}-${this.seal.keyId}` : name,
      replicaId: self.id,
      isMember: options.handlers !== undefined,
      opened: () => {
        this.events.emit('opened');
        options.onConnected?.();
      },
      received: (content) => this.receive(content),
    });
  }

  /** Asks every member, this one too, and resolves as soon as all have answered or the time is up. */
  async askAll<Topic extends keyof Handlers & string>(
    topic: Topic,
    body: BodyOf<Handlers[Topic]>,
    timeoutMs: number,
  ): Promise<Poll<AnswerOf<Handlers[Topic]>>> {
    const own = this.options.handlers ? 1 : 0;
    const members = this.link ? await this.countMembers(this.link, timeoutMs) : own;
    const replies = await this.collect(topic, body, undefined, Math.max(members ?? 0, own), timeoutMs);
    return {
      answers: replies.flatMap(([replica, { body, error }]) =>
        error === undefined ? { replica, answer: body as AnswerOf<Handlers[Topic]> } : [],
      ),
      failures: replies.flatMap(([replica, { error }]) => (error === undefined ? [] : { replica, error })),
      silent: this.heardLately().filter(({ id }) => !replies.some(([replica]) => replica.id === id)),
      unanswered: members && Math.max(0, members - replies.length),
    };
  }

  /** Rejects if the replica's handler throws, or if no answer comes in time. */
  async ask<Topic extends keyof Handlers & string>(
    replicaId: string,
    topic: Topic,
    body: BodyOf<Handlers[Topic]>,
    timeoutMs: number,
  ): Promise<AnswerOf<Handlers[Topic]>> {
    const answer = (await this.collect(topic, body, replicaId, 1, timeoutMs))[0]?.[1];
    if (!answer) throw new Error(`The replica did not answer within ${timeoutMs / 1000} s`);
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer.body as AnswerOf<Handlers[Topic]>;
  }

  /** Call it before the hub closes, or the others list this replica as silent. */
  async leave(): Promise<void> {
    if (this.options.handlers) this.send({ kind: 'farewell' });
    await this.link?.close();
  }

  private async countMembers(link: GroupLink, timeoutMs: number): Promise<number | undefined> {
    const { isPrompt } = this.options;
    if (!link.isOpen && !isPrompt)
      await once(this.events, 'opened', { signal: AbortSignal.timeout(OPENING_MS) }).catch(ignore);
    return link.isOpen
      ? within(isPrompt ? timeoutMs : OPENING_MS, link.countMembers()).catch(ignore)
      : undefined;
  }

  private async collect(
    topic: string,
    body: unknown,
    to: string | undefined,
    expected: number,
    timeoutMs: number,
  ) {
    const question: Question = { kind: 'question', id: randomUUID(), topic, body };
    const replies: [Replica, Answer][] = [];
    if (expected === 0) return replies;
    const complete = new Promise<void>((resolve) =>
      this.events.on(question.id, (from: Replica, answer: Answer) => {
        if (replies.push([from, answer]) >= expected) resolve();
      }),
    );
    try {
      if (to !== this.self.id) this.send(question, to);
      if (this.options.handlers && (to ?? this.self.id) === this.self.id)
        void this.answer(question, this.self).then((answer) =>
          this.events.emit(question.id, this.self, answer),
        );
      await within(timeoutMs, complete);
      return replies;
    } finally {
      this.events.removeAllListeners(question.id);
    }
  }

  private receive(content: Buffer): void {
    try {
      const { from, message } = decode(content, this.seal);
      if (from.id === this.self.id) return;
      if (message.kind === 'farewell') this.heard.delete(from.id);
      else if (message.kind === 'question') void this.reply(message, from);
      else {
        this.heard.set(from.id, { replica: from, at: Date.now() });
        this.events.emit(message.id, from, message);
      }
    } catch (error) {
      const complaint = `Ignoring a message to the replicas of ${this.name}: ${messageOf(error)}`;
      if (complaint !== this.lastComplaint) logger.warn((this.lastComplaint = complaint));
    }
  }

  private async reply(question: Question, to: Replica): Promise<void> {
    const answer = await this.answer(question, to);
    try {
      this.send(answer, to.id);
    } catch (error) {
      this.send({ kind: 'answer', id: question.id, error: messageOf(error) }, to.id);
    }
  }

  private async answer({ id, topic, body }: Question, from: Replica): Promise<Answer> {
    try {
      const handler = this.options.handlers?.[topic as keyof Handlers];
      if (!handler) throw new Error(`${this.self.name} runs a release that does not know '${topic}'`);
      return { kind: 'answer', id, body: await handler.call(this.options.handlers, body as never, from) };
    } catch (error) {
      return { kind: 'answer', id, error: messageOf(error) };
    }
  }

  private send(message: GroupMessage, to?: string): void {
    this.link?.send(encode(this.self, message, this.seal), to);
  }

  private heardLately(): Poll<unknown>['silent'] {
    for (const [id, { at }] of this.heard) if (Date.now() - at > REMEMBER_MS) this.heard.delete(id);
    return [...this.heard.values()].map(({ replica, at }) => ({
      ...replica,
      lastHeardAt: new Date(at).toISOString(),
    }));
  }
}
