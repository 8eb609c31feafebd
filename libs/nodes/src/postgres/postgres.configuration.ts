import { Option, types } from '@dataflow-host/pipeline';
import { optionalText } from '../values';

const URL_PARTS = /^(postgres(?:ql)?:\/\/(?:[^/?#]*@)?)([^/?#]*)([^?#]*)(?:\?([^#]*))?$/;

/** The modes that try two ways, in the order in which `psql` tries them. */
const SSL_FALLBACKS: Record<string, string[]> = {
  prefer: ['prefer', 'disable'],
  allow: ['disable', 'prefer'],
};
const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];

// The messages leave the text out, since it holds the password.
const databaseUrl = types.scalarType({ kind: 'text' }, (written) => {
  const [, start, hosts, path, query] = URL_PARTS.exec(written) ?? [];
  if (!hosts?.split(',').every((host) => URL.canParse(`${start}${host || 'socket'}${path}`))) {
    throw new Error(
      'expected postgres://user:password@host:port/database, with / ? # in the password URL-encoded',
    );
  }
  if (!SSL_MODES.includes(new URLSearchParams(query).get('sslmode') ?? 'disable'))
    throw new Error(`expected one of ${SSL_MODES.join(', ')} as sslmode`);
  return written;
});

export class PostgresConfiguration {
  @Option(databaseUrl, 'The database, as `postgres://user:password@host:port/database`.', { required: true })
  url!: string;

  @Option(optionalText, 'The password as it is, in place of one in the URL.')
  password?: string;
}

export const POSTGRES_CONFIGURATION = 'The configuration with the `url`, and optionally the `password`.';

export interface Route {
  readonly connectionString: string;
  /** A server that takes no writes is passed over. */
  readonly mustBePrimary: boolean;
}

/** The ways to the database, to be tried in order. `pg` takes one host, and by itself has no fallback for TLS. */
export function routesOf({ url, password }: PostgresConfiguration): Route[] {
  const [, start, hostList, path, query] = URL_PARTS.exec(url)!;
  const hosts = hostList!.split(',');
  const parameters = new URLSearchParams(query);
  if (password !== undefined) parameters.set('password', password);
  const sslMode = parameters.get('sslmode');
  if (sslMode && sslMode !== 'no-verify') parameters.set('uselibpqcompat', 'true');
  const wanted = parameters.get('target_session_attrs') ?? (hosts.length > 1 ? 'primary' : 'any');
  const mustBePrimary = wanted === 'primary' || wanted === 'read-write';
  return hosts.flatMap((host) =>
    (SSL_FALLBACKS[sslMode ?? ''] ?? [sslMode]).map((mode) => {
      if (mode) parameters.set('sslmode', mode);
      return { connectionString: `${start}${host}${path}?${parameters.toString()}`, mustBePrimary };
    }),
  );
}
