import type { Seal } from './seal';

const VERSION = 1;

/** One process of the host. */
export interface Replica {
  /** New with each start. */
  readonly id: string;
  /** For people: the machine's or the pod's name, and the process id. */
  readonly name: string;
  readonly startedAt: string;
}

export type Question = {
  readonly kind: 'question';
  readonly id: string;
  readonly topic: string;
  readonly body: unknown;
};
export type Answer = {
  readonly kind: 'answer';
  readonly id: string;
  readonly body?: unknown;
  readonly error?: string;
};
export type GroupMessage = Question | Answer | { readonly kind: 'farewell' };

export function encode(from: Replica, message: GroupMessage, seal?: Seal): Buffer {
  const plain = Buffer.from(JSON.stringify({ version: VERSION, from, message }));
  return seal ? seal.close(plain) : plain;
}

/** Throws for what no replica of this group has written. */
export function decode(content: Buffer, seal?: Seal): { from: Replica; message: GroupMessage } {
  const text = (seal ? seal.open(content) : content).toString();
  const { version, from, message } = JSON.parse(text) as {
    version: unknown;
    from: Replica;
    message: GroupMessage;
  };
  if (version !== VERSION)
    throw new Error(`it has format version ${String(version)}, and this release reads ${VERSION}`);
  return { from, message };
}
