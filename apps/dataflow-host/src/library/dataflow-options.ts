import { type HostOptions, secrets } from '@dataflow-host/dataflow';
import { AccessPolicy } from '../access/access-policy';

export const DATAFLOW_OPTIONS = Symbol('DataflowOptions');

/** The flags of `dataflow-host run`, with the same defaults. No `DATAFLOW_*` variable is read. */
export interface DataflowOptions extends Omit<HostOptions, 'broker' | 'once' | 'triggerTypes' | 'texts'> {
  /** DataFlows given inline: each is the YAML text of a DataFlow file, or the same as an object. */
  readonly dataflows?: readonly (string | object)[];
  /** `amqp://` or `amqps://` URLs, tried in turn. Without one, pipelines talk in-process. */
  readonly broker?: string | readonly string[];
  /** PEM text of a private certificate authority, for `amqps`. */
  readonly brokerCa?: string;
  /** OctoMesh's prefix of all broker names. */
  readonly instancePrefix?: string;
  /** What the API and HTTP triggers without `allowAnonymous` ask for. They are closed until it is set. */
  readonly token?: string;
}

export function hostOptions(options: DataflowOptions): HostOptions {
  const {
    broker,
    brokerCa: ca,
    instancePrefix = 'default',
    token,
    dataflows = [],
    paths = [],
    ...rest
  } = options;
  if (!Array.isArray(paths) || !Array.isArray(dataflows) || paths.length + dataflows.length === 0)
    throw new Error(
      "DataflowModule needs 'paths', a list of DataFlow files or their folders, or a list of 'dataflows'",
    );
  const settings = { ...rest, paths, texts: dataflows.map(asText) };
  if (token) secrets.add(token);
  if (broker === undefined) return settings;

  const urls = [broker].flat();
  // A URL may hold a password, so it is not repeated.
  if (urls.length === 0 || !urls.every((url) => /^amqps?:\/\/[^#]+$/.test(url) && URL.canParse(url)))
    throw new Error("DataflowModule's 'broker' must be a URL like amqp://user:password@host:5672/vhost");
  for (const url of urls) secrets.addFromUrl(url);
  return { ...settings, broker: { urls, ca, instancePrefix } };
}

function asText(dataflow: string | object, index: number) {
  return {
    file: `dataflows[${index}]`,
    text: typeof dataflow === 'string' ? dataflow : JSON.stringify(dataflow, null, 2),
  };
}

/** Who can reach the app is not known, so it counts as listening beyond loopback. */
export function accessPolicy({ token }: DataflowOptions): AccessPolicy {
  return new AccessPolicy({
    host: '0.0.0.0',
    token: token || undefined,
    withoutToken: "This route is closed: give DataflowModule a 'token', or a trigger 'allowAnonymous: true'",
  });
}
