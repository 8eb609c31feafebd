import { BaseRpcContext } from '@nestjs/microservices';
import type { ConsumeContext } from '../receive/consume-context';
import type { Envelope } from '../wire/envelope';

/** What `@Ctx()` gives a handler. */
export class MassTransitContext extends BaseRpcContext<[ConsumeContext, string]> {
  getEnvelope(): Envelope {
    return this.args[0].envelope;
  }

  getConsumeContext(): ConsumeContext {
    return this.args[0];
  }

  getPattern(): string {
    return this.args[1];
  }
}
