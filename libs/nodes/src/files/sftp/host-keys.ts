import { createHash, createHmac } from 'node:crypto';
import { types } from '@dataflow-host/pipeline';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { namePattern } from '../name-pattern';

const PUBLIC_KEY =
  /^(?:([^@\s]\S*)\s+)?(ssh-(?:ed25519|rsa|dss)|ecdsa-sha2-nistp(?:256|384|521))\s+(AAAA[A-Za-z\d+/]+=*)/;
const FINGERPRINT = /(?:^|SHA256:)([A-Za-z\d+/]{43})=?(?:\s.*?(?:\((ED25519|ECDSA|RSA|DSA)\))?)?$/;

/** A server has at most one key of each family, which it proves by one of these algorithms. */
const FAMILIES = {
  ED25519: ['ssh-ed25519'],
  ECDSA: ['ecdsa-sha2-nistp256', 'ecdsa-sha2-nistp384', 'ecdsa-sha2-nistp521'],
  RSA: ['rsa-sha2-512', 'rsa-sha2-256', 'ssh-rsa'],
  DSA: ['ssh-dss'],
} satisfies Record<string, ServerHostKeyAlgorithm[]>;

export type KeyFamily = keyof typeof FAMILIES;

const ALL_FAMILIES = Object.keys(FAMILIES) as KeyFamily[];

export interface HostKey {
  readonly fingerprint: string;
  /** Unknown if only the fingerprint was given. */
  readonly family?: KeyFamily;
  /** The first field of a known_hosts line. Without it the key is for any name. */
  readonly hosts?: string;
}

export function describeKey(key: Buffer): HostKey {
  const type = key.toString('latin1', 4, 4 + key.readUInt32BE());
  return {
    fingerprint: `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`,
    family: ALL_FAMILIES.find((family) => (FAMILIES[family] as string[]).includes(type)),
  };
}

/** One key a line, as `ssh-keyscan` or `ssh-keygen -l` print them. */
export const hostKeys = types.scalarType({ kind: 'text' }, (written): HostKey[] =>
  written
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const [, hosts, , key = ''] = PUBLIC_KEY.exec(line) ?? [];
      if (key.length > 8) return { ...describeKey(Buffer.from(key, 'base64')), hosts };
      const [, digest, family] = FINGERPRINT.exec(line) ?? [];
      if (digest) return { fingerprint: `SHA256:${digest}`, family: family as KeyFamily | undefined };
      throw new Error(
        "expected a public key such as 'ssh-ed25519 AAAA…', or a fingerprint such as 'SHA256:…'",
      );
    }),
);

/** As in OpenSSH, a line without a port counts only if none names the port. */
export function keysFor(keys: readonly HostKey[], host: string, port: number): HostKey[] {
  const named = (name: string): HostKey[] => keys.filter(({ hosts }) => hosts && isListed(name, hosts));
  const withPort = named(`[${host}]:${port}`);
  return [...keys.filter(({ hosts }) => !hosts), ...(withPort.length > 0 ? withPort : named(host))];
}

function isListed(name: string, hosts: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(hosts) ?? [];
  if (salt)
    return (
      createHmac('sha1', Buffer.from(salt, 'base64')).update(name.toLowerCase()).digest('base64') === hash
    );
  const matches = hosts.split(',').filter((pattern) => namePattern(pattern.replace(/^!/, ''))(name));
  return matches.length > 0 && !matches.some((pattern) => pattern.startsWith('!'));
}

/** The families in which the server may have one of the keys. */
export function familiesOf(keys: readonly HostKey[]): KeyFamily[] {
  const isPossible = (family: KeyFamily): boolean => keys.some((key) => (key.family ?? family) === family);
  return keys.length === 0 ? ALL_FAMILIES : ALL_FAMILIES.filter(isPossible);
}

export function algorithmsOf(families: readonly KeyFamily[]): ServerHostKeyAlgorithm[] {
  return families.flatMap((family) => FAMILIES[family]);
}
