import { createPublicKey, diffieHellman, generateKeyPairSync } from 'node:crypto';
import type { Client } from 'ssh2';

/** The members of ssh2's key exchange that are used here. It is pinned to one version for them. */
interface KeyExchange {
  _prime?: Buffer;
  _generator?: Buffer;
  _public?: Buffer;
  _dh?: { computeSecret(otherKey: Buffer): Buffer; getPrime(): Buffer; getGenerator(): Buffer };
  generateKeys(): void;
}

const DH_KEY_AGREEMENT = Buffer.from('06092a864886f70d010301', 'hex');
const [INTEGER, BIT_STRING, SEQUENCE] = [0x02, 0x03, 0x30];

/**
 * In a group exchange the server picks the prime, and ssh2 hands it to `createDiffieHellman`, which proves it
 * prime and blocks the process meanwhile: for 1 s at 3072 bits and 20 s at 8192. Key objects do the same
 * exchange without that proof. OpenSSH makes none either, since the host key signs the group.
 *
 * To be called right after `connect`.
 */
export function speedUpGroupExchange(client: Client): void {
  let exchange: KeyExchange | undefined;
  Object.defineProperty((client as unknown as { _protocol: object })._protocol, '_kex', {
    get: () => exchange,
    set(next: KeyExchange | undefined) {
      exchange = next;
      if (next && 'setDHParams' in next) next.generateKeys = generateKeys;
    },
  });
}

function generateKeys(this: KeyExchange): void {
  const { _prime: prime, _generator: generator } = this;
  if (this._dh || !prime || !generator) return;
  const group = { prime, generator: generator.readUIntBE(0, generator.length) };
  // The types of Node.js 20 lack this kind of key.
  const { privateKey } = generateKeyPairSync('dh' as 'x25519', group);
  const algorithm = der(SEQUENCE, DH_KEY_AGREEMENT, der(SEQUENCE, integer(prime), integer(generator)));
  const raise = (base: Buffer): Buffer => {
    const key = der(SEQUENCE, algorithm, der(BIT_STRING, Buffer.of(0), integer(base)));
    return diffieHellman({ privateKey, publicKey: createPublicKey({ key, format: 'der', type: 'spki' }) });
  };
  this._dh = { computeSecret: raise, getPrime: () => prime, getGenerator: () => generator };
  this._public = raise(generator);
}

/** SSH writes its integers as DER does. */
const integer = (mpint: Buffer): Buffer => der(INTEGER, mpint);

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}
