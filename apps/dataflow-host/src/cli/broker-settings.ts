import { messageOf } from '@dataflow-host/common';
import { secrets, UsageError } from '@dataflow-host/dataflow';
import type { BrokerOptions } from '@dataflow-host/event-hub';
import { Logger } from '@nestjs/common';
import { readSettingFile } from '../text/read-text';

export interface BrokerFlags {
  broker?: string;
  brokerUrlFile?: string;
  brokerUsernameFile?: string;
  brokerPasswordFile?: string;
  brokerCaFile?: string;
  brokerCertFile?: string;
  brokerKeyFile?: string;
  instancePrefix: string;
}

/** A variable of a .NET adapter. .NET reads their names in any letter case. */
export function adapterVariable(name: string): string | undefined {
  const key = Object.keys(process.env).find((key) => key.toUpperCase() === `OCTO_ADAPTER__${name}`);
  return (key && process.env[key]) || undefined;
}

export function brokerOptions(flags: BrokerFlags): BrokerOptions | undefined {
  let latest = readBrokerOptions(flags);
  const { brokerUrlFile, brokerUsernameFile, brokerPasswordFile, brokerCaFile, brokerCertFile } = flags;
  if (
    !latest ||
    !(brokerUrlFile ?? brokerUsernameFile ?? brokerPasswordFile ?? brokerCaFile ?? brokerCertFile)
  )
    return latest;
  const renew = (): BrokerOptions => {
    try {
      latest = readBrokerOptions(flags);
      for (const url of latest!.urls) secrets.addFromUrl(url);
    } catch (error) {
      new Logger('Host').warn(`Connecting with the earlier credentials. ${messageOf(error)}`);
    }
    return latest!;
  };
  return { ...latest, renew };
}

function readBrokerOptions(flags: BrokerFlags): BrokerOptions | undefined {
  const fromFile = (file?: string): string | undefined => file && readSettingFile(file);
  const written = flags.broker ?? fromFile(flags.brokerUrlFile) ?? adapterBrokerUrl();
  if (written === undefined) return undefined;

  const username = fromFile(flags.brokerUsernameFile);
  const password = fromFile(flags.brokerPasswordFile);
  const urls = written
    .trim()
    .split(/\s*,\s*(?=amqps?:)/)
    .map((text) => {
      const url = URL.canParse(text) ? new URL(text) : undefined;
      // The text may hold a password, so it is not repeated.
      if (!url?.hostname || !/^amqps?:$/.test(url.protocol) || url.hash) {
        throw new UsageError(
          'The broker must be a URL like amqp://user:password@host:5672/vhost, with special characters percent-encoded',
        );
      }
      if (username) url.username = encodeURIComponent(username);
      if (password) url.password = encodeURIComponent(password);
      return url.href;
    });
  const [ca, cert, key] = [flags.brokerCaFile, flags.brokerCertFile, flags.brokerKeyFile].map(fromFile);
  if (cert || key) checkClientCertificate(urls, cert, key);
  return { urls, ca, cert, key, instancePrefix: flags.instancePrefix };
}

function checkClientCertificate(urls: readonly string[], cert?: string, key?: string): void {
  if (!cert || !key) throw new UsageError('--broker-cert-file and --broker-key-file go together');
  if (!urls.every((url) => url.startsWith('amqps:')))
    throw new UsageError('A client certificate needs a broker URL that begins with amqps://');
  try {
    process.getBuiltinModule('node:tls').createSecureContext({ cert, key });
  } catch (error) {
    throw new UsageError(
      `--broker-cert-file and --broker-key-file must hold a PEM certificate and its unencrypted key: ${messageOf(error)}`,
    );
  }
}

function adapterBrokerUrl(): string | undefined {
  const values = ['HOST', 'PORT', 'USERNAME', 'PASSWORD', 'VIRTUALHOST'].map((name) =>
    adapterVariable(`BROKER${name}`),
  );
  if (!values.some(Boolean)) return undefined;
  const [host = 'localhost', port = '5672', username = 'guest', password = 'guest', vhost = '/'] = values;
  if (vhost !== '/')
    new Logger('Host').warn(
      `Using the virtual host '${vhost}'. .NET adapters ignore that variable and use '/'.`,
    );
  const [user, secret, path] = [username, password, vhost].map(encodeURIComponent);
  return `amqp://${user}:${secret}@${host.includes(':') ? `[${host}]` : host}:${port}/${path}`;
}
