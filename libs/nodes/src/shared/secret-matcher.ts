import { hash, timingSafeEqual } from 'node:crypto';

const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer');

/** Digests are of one length, so the time that a comparison takes gives away not even the secret's. */
export function secretMatcher(secret: string): (offered: string) => boolean {
  const digest = digestOf(secret);
  return (offered) => timingSafeEqual(digestOf(offered), digest);
}
