import {
  isContainer,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeInfo,
  type NodeVisit,
} from '@dataflow-host/pipeline';
import { isSecretName, secretsInText } from './find-secrets';
import { SecretMask } from './secret-mask';

type Container = JsonObject | JsonArray;
type Key = string | number;
/** The secrets in a new value, which stands under a name that says "secret" or not. */
type Judge = (text: string, hasSecretName: boolean) => readonly string[];

/** Data does not hold such a secret by chance: it is long, or mixes letters and digits. */
const UNMISTAKABLE = /^.{12}|^(?=.*\d)(?=.*[a-z]).{8}/is;
const NONE: readonly string[] = [];

/**
 * Follows the secrets that one run brings into its document, so that they can be kept out of its answer while data
 * that merely looks like them stays as it is. A value holds a secret if it came out of a configuration, or if a node
 * made it from a value that holds one.
 */
export class SecretTracker {
  /** For each container that has been seen: its own members that hold secrets. Containers never change. */
  private readonly marks = new WeakMap<Container, ReadonlyMap<Key, readonly string[]>>();
  private readonly secretsAtAnyDepth = new WeakMap<Container, readonly string[]>();
  private readonly markedTexts = new Map<string, readonly string[]>();
  private readonly lastReadAt = new Map<string, number>();

  /**
   * @param known The secrets of the DataFlow's configurations.
   * @param getsSecretReply Whether a node awaits a pipeline that may put them into its reply.
   */
  constructor(
    input: Json,
    private readonly known: ReadonlySet<string>,
    private readonly getsSecretReply: (node: NodeInfo) => boolean,
  ) {
    this.mark(undefined, input, () => NONE);
  }

  /** Without the secrets, for a reply from a run that could not be followed. */
  static hideInReply(reply: Json, known: ReadonlySet<string>): Json {
    const tracker = new SecretTracker(null, known, () => false);
    tracker.mark(undefined, reply, tracker.inReply);
    return tracker.hide(reply);
  }

  readonly onRead = (value: Json): void => {
    for (const secret of this.secretsIn(value)) this.lastReadAt.set(secret, performance.now());
  };

  /** @param other The run's observer so far. */
  observer(other?: (visit: NodeVisit) => void): (visit: NodeVisit) => void {
    return (visit) => {
      this.follow(visit);
      other?.(visit);
    };
  }

  private follow({ node, before, after, startedAt }: NodeVisit): void {
    const read = [...this.lastReadAt].filter(([, time]) => time >= startedAt).map(([secret]) => secret);
    const madeFromRead: Judge = (text) => {
      const held = read.filter((secret) => new SecretMask([secret]).text(text) !== text);
      // A node that read a whole object may just have moved a value that looks alike.
      return held.length > 0 && (this.markedTexts.has(text) || !holdsText(before, text)) ? held : NONE;
    };
    const newInReply: Judge = (text, hasSecretName) =>
      this.known.has(text) && !holdsText(before, text) ? [text] : this.inReply(text, hasSecretName);
    if (node.definition.revealsConfigurations) this.mark(before, after, this.inConfiguration);
    else if (this.getsSecretReply(node)) this.mark(before, after, newInReply);
    else this.mark(before, after, read.length > 0 ? madeFromRead : () => NONE);
  }

  /** `value`, which is part of the run's document, with `***` for each secret. */
  hide(value: Json): Json {
    if (!isContainer(value)) return masked(value, this.secretsIn(value));
    if (this.secretsIn(value).length === 0) return value;
    const marks = this.marks.get(value);
    const members = entriesOf(value).map(([key, member]) =>
      isContainer(member) ? this.hide(member) : masked(member, marks?.get(key) ?? NONE),
    );
    return value instanceof JsonArray ? JsonArray.of(members) : JsonObject.ofShape(value.shape, members);
  }

  private readonly inConfiguration: Judge = (text, hasSecretName) =>
    secretsInText(text, hasSecretName).filter((secret) => this.known.has(secret));

  private readonly inReply: Judge = (text, hasSecretName) => [
    ...this.inConfiguration(text, hasSecretName),
    ...[...this.known].filter((secret) => UNMISTAKABLE.test(secret) && text.includes(secret)),
  ];

  /** Looks at what a node has changed. Returns the secrets in `after` if that is a single value. */
  private mark(
    before: Json | undefined,
    after: Json,
    judge: Judge,
    hasSecretName = false,
  ): readonly string[] {
    if (!isContainer(after)) {
      const text = textOf(after);
      const held = text === undefined || after === before ? NONE : judge(text, hasSecretName);
      if (held.length > 0) this.markedTexts.set(text!, held);
      return held;
    }
    if (this.marks.has(after)) return NONE;
    const old = before !== undefined && isContainer(before) ? before : undefined;
    const marks = new Map<Key, readonly string[]>();
    for (const [key, member] of entriesOf(after)) {
      const oldMember = old && memberAt(old, key);
      const isNamed = hasSecretName || isSecretName(`${key}`);
      const held =
        member === oldMember ? this.marks.get(old!)?.get(key) : this.mark(oldMember, member, judge, isNamed);
      if (held?.length) marks.set(key, held);
    }
    this.marks.set(after, marks);
    return NONE;
  }

  private secretsIn(value: Json): readonly string[] {
    if (this.markedTexts.size === 0) return NONE;
    if (!isContainer(value)) return this.markedTexts.get(textOf(value) ?? '') ?? NONE;
    let held = this.secretsAtAnyDepth.get(value);
    if (!held) {
      const inner = entriesOf(value).flatMap(([, member]) =>
        isContainer(member) ? this.secretsIn(member) : NONE,
      );
      held = [...new Set([...(this.marks.get(value)?.values() ?? []), inner].flat())];
      this.secretsAtAnyDepth.set(value, held);
    }
    return held;
  }
}

function entriesOf(container: Container): (readonly [Key, Json])[] {
  return container instanceof JsonArray ? [...container.items.entries()] : container.entries();
}

function memberAt(container: Container, key: Key): Json | undefined {
  return container instanceof JsonArray ? container.items[key as number] : container.get(`${key}`);
}

function textOf(value: Json): string | undefined {
  if (value instanceof JsonNumber) return value.text;
  return typeof value === 'string' ? value : undefined;
}

function holdsText(value: Json, text: string): boolean {
  return isContainer(value)
    ? entriesOf(value).some(([, member]) => holdsText(member, text))
    : textOf(value) === text;
}

function masked(value: Json, held: readonly string[]): Json {
  return held.length > 0 ? new SecretMask(held).text(textOf(value)!) : value;
}
