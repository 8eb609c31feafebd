import { join } from 'node:path';
import { run } from './child';
import { tempFolder } from './folders';
import { requireProgram } from './programs';

export interface Certificates {
  caFile: string;
  certFile: string;
  keyFile: string;
}

/** A new private CA, and a certificate from it for localhost and 127.0.0.1. */
export async function createCertificates(): Promise<Certificates> {
  const openssl = await requireProgram('openssl');
  const cwd = tempFolder();
  const request = (args: string) =>
    run(openssl, `req -x509 -newkey rsa:2048 -nodes -days 2 ${args}`.split(' '), { cwd });
  await request('-subj /CN=test-ca -keyout ca-key.pem -out ca.pem');
  await request(
    '-subj /CN=localhost -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca-key.pem ' +
      '-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE',
  );
  return { caFile: join(cwd, 'ca.pem'), certFile: join(cwd, 'cert.pem'), keyFile: join(cwd, 'key.pem') };
}
