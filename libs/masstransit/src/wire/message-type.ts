const URN_PREFIX = 'urn:message:';

/** A .NET message type is written `Namespace:Name`, with or without MassTransit's URN prefix. */
export function typeName(type: string): string {
  return type.toLowerCase().startsWith(URN_PREFIX) ? type.slice(URN_PREFIX.length) : type;
}

function urnOf(type: string): string {
  return URN_PREFIX + typeName(type);
}

export const FAULT_TYPE = 'MassTransit:Fault';

export function faultTypeOf(type: string): string {
  return `${FAULT_TYPE}[[${typeName(type)}]]`;
}

/** The exchange that a type is published to. Generic and nested types lose their brackets and plus signs. */
export function exchangeNameOf(type: string): string {
  return typeName(type)
    .replaceAll('],[', '::')
    .replace(/\[\[|]]/g, '--')
    .replaceAll('+', '-');
}

/** The types that a message is sent as, most specific first, serialized once for all messages. */
export class MessageTypes {
  readonly json: string;

  constructor(...types: string[]) {
    this.json = JSON.stringify(types.map(urnOf));
  }
}

/** Finds what belongs to a message's URNs, ignoring case as MassTransit does. */
export class TypeMap<T> {
  private readonly byUrn = new Map<string, T>();

  constructor(byType: Readonly<Record<string, T>>) {
    for (const [type, value] of Object.entries(byType)) {
      this.byUrn.set(urnOf(type), value).set(urnOf(type).toLowerCase(), value);
    }
  }

  find(urns: readonly string[]): T | undefined {
    for (const urn of urns) {
      const value = this.byUrn.get(urn) ?? this.byUrn.get(urn.toLowerCase());
      if (value !== undefined) return value;
    }
    return undefined;
  }
}
