import { type HostSettings, UsageError } from '@dataflow-host/dataflow';
import { ADAPTER_TYPE } from '@dataflow-host/octomesh';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import type { AdapterSettings } from '../adapter/adapter-settings';
import { adapterVariable } from './broker-settings';
import { flag, httpUrl, isHttpUrl, wholeNumber } from './flag';
import { type IdentityFlags, identityOptions } from './identity-flags';

export interface AdapterFlags extends IdentityFlags {
  controller?: string;
  reportRate: number;
}

const CONTROLLER_VARIABLE = 'COMMUNICATIONCONTROLLERSERVICESURI';
const DEFAULT_SAMPLE_SECONDS = 10;

export function withAdapterFlags(command: Command): Command {
  return command
    .addOption(
      flag(
        '--controller <url>',
        "take the pipelines from OctoMesh's communication controller instead of from files",
      ).argParser(httpUrl),
    )
    .addOption(
      flag(
        '--report-rate <n>',
        "with --controller, how many successful runs of a pipeline go into Studio's history each minute",
      )
        .argParser(wholeNumber(1))
        .default(30),
    );
}

/** Undefined for a host that runs files. */
export function adapterSettings(command: Command, host: HostSettings): AdapterSettings | undefined {
  const flags = command.opts<AdapterFlags>();
  if (host.paths.length > 0) {
    // A variable may be meant for a .NET adapter, whose deployments this host would take.
    if (command.getOptionValueSource('controller') !== 'cli') return undefined;
    throw new UsageError('Give either paths or --controller, not both');
  }
  const controllerUrl = flags.controller ?? adapterVariable(CONTROLLER_VARIABLE);
  if (!controllerUrl)
    throw new UsageError('Give the path of a DataFlow, or --controller to get pipelines from OctoMesh');
  if (!isHttpUrl(controllerUrl))
    throw new UsageError(`OCTO_ADAPTER__${CONTROLLER_VARIABLE} must be an http:// or https:// URL`);
  const { adapterRtId = '', once, watch, only } = host;
  if (!/^[\da-f]{24}$/i.test(adapterRtId))
    throw new UsageError(
      "An adapter needs the 24 hex digits of its entity's id, in --adapter or OCTO_ADAPTER__ADAPTERRTID",
    );
  if (once || watch || only)
    throw new UsageError('--once, --watch and --only are for files, and do not go with a controller');
  if (adapterVariable('IGNORECERTIFICATEVALIDATION')?.toLowerCase() === 'true')
    new Logger('Adapter').warn(
      'Certificates are checked in spite of OCTO_ADAPTER__IGNORECERTIFICATEVALIDATION',
    );

  const identity = identityOptions(flags);
  const brokerUrl = host.broker?.urls[0];
  return {
    controllerUrl,
    adapter: {
      ckTypeId: adapterVariable('ADAPTERCKTYPEID') ?? ADAPTER_TYPE,
      rtId: adapterRtId.toLowerCase(),
    },
    identity,
    // A controller that asks for no token gives the configuration to anyone, so the broker's password is enough there.
    replicaSecret: identity?.clientSecret ?? (brokerUrl && new URL(brokerUrl).password),
    reportsPerMinute: flags.reportRate,
    sampleSeconds: Math.max(
      1,
      Number(adapterVariable('METRICSSAMPLINGINTERVALSECONDS')) || DEFAULT_SAMPLE_SECONDS,
    ),
  };
}
