import { ignore } from '@dataflow-host/common';
import { BaseRpcContext } from '@nestjs/microservices';
import type { Bus } from '../bus/bus';
import type { ConsumeContext } from '../receive/consume-context';
import { type Envelope, TRACE_HEADER } from '../wire/envelope';
import type { EventContract, UntypedPattern } from './contract';
import { type MassTransitPattern, prepare } from './pattern';
import type { TransportOptions } from './transport-options';

/** What `@Ctx()` gives a handler. */
export class MassTransitContext extends BaseRpcContext<[ConsumeContext, string]> {
  private readonly sends: Promise<void>[] = [];

  constructor(
    args: [ConsumeContext, string],
    private readonly options: TransportOptions & { readonly bus: Bus },
  ) {
    super(args);
  }

  getEnvelope(): Envelope {
    return this.args[0].envelope;
  }

  getConsumeContext(): ConsumeContext {
    return this.args[0];
  }

  getPattern(): string {
    return this.args[1];
  }

  /** How often the handler has been retried since the message was last delivered. */
  getRetryAttempt(): number {
    return this.args[0].retries;
  }

  getRedeliveryCount(): number {
    return this.args[0].redeliveries;
  }

  /** Publishes a message in the conversation of the received one. Resolves on the broker's confirm. */
  publish<Message>(contract: EventContract<Message>, message: NoInfer<Message>): Promise<void>;
  publish(pattern: UntypedPattern, message: object): Promise<void>;
  publish(pattern: string | MassTransitPattern, message: unknown): Promise<void> {
    const sent = this.deliver(pattern, message);
    // `allSent` reports the failure of a send that the handler does not await.
    sent.catch(ignore);
    this.sends.push(sent);
    return sent;
  }

  /** Like `publish`, but to one address, such as `queue:shipping`. */
  send<Message>(address: string, contract: EventContract<Message>, message: NoInfer<Message>): Promise<void>;
  send(address: string, pattern: UntypedPattern, message: object): Promise<void>;
  send(address: string, pattern: string | MassTransitPattern, message: unknown): Promise<void> {
    const long: MassTransitPattern = typeof pattern === 'string' ? { type: pattern } : pattern;
    return this.publish({ ...long, address }, message as object);
  }

  /** The received message is acknowledged only after this. */
  async allSent(): Promise<void> {
    await Promise.all(this.sends);
  }

  private async deliver(pattern: string | MassTransitPattern, data: unknown): Promise<void> {
    const [consume] = this.args;
    const { bus } = this.options;
    const inherited = Object.entries(consume.envelope.headers).filter(
      ([name]) => name === TRACE_HEADER || !name.startsWith('MT-'),
    );
    const { to, message, timeoutMs, correlationId } = prepare(
      pattern,
      data,
      this.options,
      'drop',
      Object.fromEntries(inherited),
    );
    const ids = { ...consume.correlation, ...(correlationId && { correlationId }) };
    await bus.publisher.send(to, bus.frame(message, ids), AbortSignal.timeout(timeoutMs));
  }
}
