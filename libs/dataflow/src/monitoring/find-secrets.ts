import { unescape } from 'node:querystring';
import type { Yaml } from '@dataflow-host/pipeline';
import type { DataflowDefinition } from '../definition/dataflow-definition';

/** Tested on a name written as lower-case words with blanks between. */
const SECRET_NAME =
  /password|passwd|passphrase|secret|credential|(?:token|key|authorization|rpc ?id|connection ?string|\b(?:pass|pwd|pin|auth|bearer|sig|signature))s?(?: value| \d+)?$/;
const HARMLESS_NAME =
  /(?:host|public|routing|partition|business|primary|foreign|sort|cache|idempotency) ?keys?$|\b(?:file|path|name|url|uri|endpoint)$/;
const URL_PASSWORD = /:\/\/[^\s/:]*:([^\s/]+)@/g;
/** A parameter of a URL or a part of a connection string. */
const PARAMETER = /(?:^|[?&;])\s*([\w .-]{1,64})=([^&;]+)/g;

const found = new WeakMap<object, ReadonlySet<string>>();

export function secretsOfDataflow({
  configurations,
}: Pick<DataflowDefinition, 'configurations'>): ReadonlySet<string> {
  if (!found.has(configurations)) {
    const all = [...configurations].flatMap(([name, yaml]) =>
      secretsIn(yaml, yaml.kind === 'scalar' && isSecretName(name)),
    );
    found.set(configurations, new Set(all.filter(Boolean)));
  }
  return found.get(configurations)!;
}

/** The secrets in a configuration: what stands under a name that says so, and passwords within other values. */
export function secretsIn(yaml: Yaml, isSecret = false): string[] {
  if (yaml.kind === 'list') return yaml.items.flatMap((item) => secretsIn(item, isSecret));
  if (yaml.kind === 'map')
    return [...yaml.entries].flatMap(([name, { value }]) => secretsIn(value, isSecret || isSecretName(name)));
  return secretsInText(yaml.text ?? '', isSecret);
}

/** @param isSecret The text stands under a name that says so. */
export function secretsInText(written: string, isSecret: boolean): string[] {
  const text = written.trim();
  if (!isSecret || /^(?:true|false)$/i.test(text)) return secretsWithin(text);
  return [text, text.replace(/^(?:Bearer|Basic) +/i, ''), ...secretsWithin(text)];
}

/** The passwords and keys in a URL or a connection string, as written and decoded. */
export function secretsWithin(text: string): string[] {
  return [
    ...[...text.matchAll(URL_PASSWORD)].map(([, password]) => password!),
    ...[...text.matchAll(PARAMETER)].flatMap(([, name, value]) => (isSecretName(name!) ? [value!] : [])),
  ].flatMap((secret) => [secret, unescape(secret)]);
}

export function isSecretName(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z\d])|[\W_]+/g, ' ')
    .trim()
    .toLowerCase();
  return SECRET_NAME.test(words) && !HARMLESS_NAME.test(words);
}
