import type { RepositorySettings } from '@dataflow-host/dataflow';
import type { Command } from 'commander';
import { flag, httpUrl } from './flag';
import { type IdentityFlags, identityOptions, withIdentityFlags } from './identity-flags';

export interface RepositoryFlags extends IdentityFlags {
  repository?: string;
}

/** For commands that run nodes. */
export function withRepositoryFlags(command: Command): Command {
  return withIdentityFlags(
    command.addOption(
      flag('--repository <url>', "OctoMesh's asset service, for the repository nodes").argParser(httpUrl),
    ),
  );
}

export function repositorySettings(flags: RepositoryFlags): RepositorySettings {
  return { url: flags.repository, identity: flags.repository ? identityOptions(flags) : undefined };
}
