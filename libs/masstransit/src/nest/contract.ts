import { EventPattern, MessagePattern } from '@nestjs/microservices';
import type { Observable } from 'rxjs';
import type { MassTransitPattern } from './pattern';

/** Carries types for the compiler, and does not exist at run time. */
declare const shape: unique symbol;

/** A .NET message type, with the shape of its payload. */
export interface EventContract<Message> extends MassTransitPattern {
  readonly [shape]: (message: Message) => unknown;
}

export interface RequestContract<Message, Response> extends MassTransitPattern {
  readonly responseType: string;
  readonly [shape]: (message: Message) => Response;
}

/** A pattern that is no contract, so that a wrong payload for a contract cannot pass as one for a pattern. */
export type UntypedPattern = string | (MassTransitPattern & { readonly [shape]?: never });

export function eventContract<Message extends object>(
  type: string,
  more?: Omit<MassTransitPattern, 'type'>,
): EventContract<Message> {
  return { ...more, type } as EventContract<Message>;
}

export function requestContract<Message extends object, Response extends object>(
  type: string,
  responseType: string,
  more?: Omit<MassTransitPattern, 'type'>,
): RequestContract<Message, Response> {
  return { ...more, type, responseType } as RequestContract<Message, Response>;
}

type HandlerDecorator<Message, Result> = <Handler extends (message: Message, ...rest: never[]) => Result>(
  target: object,
  key: string | symbol,
  descriptor: TypedPropertyDescriptor<Handler>,
) => void;

/** `@EventPattern` or `@MessagePattern` for a contract. The compiler checks the method's first parameter and its result. */
export function Consume<Message, Response>(
  contract: RequestContract<Message, Response>,
): HandlerDecorator<Message, Response | Promise<Response> | Observable<Response>>;
export function Consume<Message>(contract: EventContract<Message>): HandlerDecorator<Message, unknown>;
export function Consume({
  type,
  responseType,
}: MassTransitPattern & { responseType?: string }): MethodDecorator {
  return responseType ? MessagePattern<string>(type, { responseType }) : EventPattern<string>(type);
}
