import { createHash } from 'node:crypto';
import { types } from '@dataflow-host/pipeline';
import type { ServerHostKeyAlgorithm } from 'ssh2';

const PUBLIC_KEY = /(?:^|\s)(ssh-(?:ed25519|rsa)|ecdsa-sha2-nistp(?:256|384|521))\s+(AAAA[A-Za-z\d+/]+=*)/;
const FINGERPRINT = /(?:^|SHA256:)([A-Za-z\d+/]{43})=?(?:\s|$)/;

export interface HostKey {
  readonly fingerprint: string;
  /** Unknown if only the fingerprint was given. */
  readonly type?: string;
}

export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

/** One key a line, as `ssh-keyscan` or `ssh-keygen -l` print them. */
export const hostKeys = types.scalarType({ kind: 'text' }, (written): HostKey[] =>
  written
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const [, type, key] = PUBLIC_KEY.exec(line) ?? [];
      if (key && !line.startsWith('@'))
        return { type, fingerprint: fingerprintOf(Buffer.from(key, 'base64')) };
      const digest = FINGERPRINT.exec(line)?.[1];
      if (digest) return { fingerprint: `SHA256:${digest}` };
      throw new Error(
        "expected a public key such as 'ssh-ed25519 AAAA…', or a fingerprint such as 'SHA256:…'",
      );
    }),
);

/** A server has a key of each type, and must be asked for one that is known. Undefined means any. */
export function algorithmsFor(keys: readonly HostKey[]): ServerHostKeyAlgorithm[] | undefined {
  if (keys.length === 0 || keys.some(({ type }) => !type)) return undefined;
  const names = keys.flatMap(({ type }) =>
    type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256', type] : type!,
  );
  return [...new Set(names)] as ServerHostKeyAlgorithm[];
}
