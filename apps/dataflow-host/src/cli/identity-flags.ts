import { secrets, UsageError } from '@dataflow-host/dataflow';
import type { IdentityOptions } from '@dataflow-host/octomesh';
import type { Command } from 'commander';
import { readSettingFile } from '../text/read-text';
import { adapterVariable } from './broker-settings';
import { commaList, flag, httpUrl, isHttpUrl } from './flag';

export interface IdentityFlags {
  issuer?: string;
  additionalIssuer?: string[];
  clientId?: string;
  clientSecret?: string;
  clientSecretFile?: string;
}

/** For commands that call OctoMesh's services. */
export function withIdentityFlags(command: Command): Command {
  return command
    .addOption(
      flag('--issuer <url>', "OctoMesh's identity service, which gives this host its token").argParser(
        httpUrl,
      ),
    )
    .addOption(
      flag('--additional-issuer <url>', 'another name that the identity service may give itself').argParser(
        commaList,
      ),
    )
    .addOption(flag('--client-id <id>', "this host's client at the identity service"))
    .addOption(flag('--client-secret <secret>', "the client's secret"))
    .addOption(
      flag('--client-secret-file <file>', "a file that holds the client's secret").conflicts('clientSecret'),
    );
}

/** Undefined without a client id. The variables of a .NET adapter stand in for the flags. */
export function identityOptions(flags: IdentityFlags): IdentityOptions | undefined {
  const clientId = flags.clientId ?? adapterVariable('CLIENTID');
  if (!clientId) return undefined;
  const issuerUri = flags.issuer ?? adapterVariable('ISSUERURI') ?? '';
  if (!isHttpUrl(issuerUri))
    throw new UsageError(
      'A client id needs the URL of the identity service, in --issuer or OCTO_ADAPTER__ISSUERURI',
    );
  const written = flags.clientSecretFile ? readSettingFile(flags.clientSecretFile) : flags.clientSecret;
  const clientSecret = written ?? adapterVariable('CLIENTSECRET');
  if (!clientSecret)
    throw new UsageError(
      'A client id needs its secret, in --client-secret-file or OCTO_ADAPTER__CLIENTSECRET',
    );
  secrets.add(clientSecret);
  return { issuerUri, clientId, clientSecret, additionalIssuers: flags.additionalIssuer ?? listedIssuers() };
}

function listedIssuers(index = 0): string[] {
  const issuer = adapterVariable(`ADDITIONALVALIDISSUERS__${index}`);
  return issuer ? [issuer, ...listedIssuers(index + 1)] : [];
}
