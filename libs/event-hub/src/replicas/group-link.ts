/** Carries a group's messages: at most once, and in order from one sender. */
export interface GroupLink {
  readonly isOpen: boolean;
  /** Without an addressee it goes to all members. Throws if it is too large, and drops it if the link is not open. */
  send(content: Buffer, replicaId?: string): void;
  /** How many members are connected, whether they answer or not. */
  countMembers(): Promise<number>;
  close(): Promise<void>;
}

export interface LinkUser {
  readonly group: string;
  readonly replicaId: string;
  /** One that is no member only asks: it gets answers, and is not counted. */
  readonly isMember: boolean;
  opened(): void;
  received(content: Buffer): void;
}

export type OpenLink = (user: LinkUser) => GroupLink;
