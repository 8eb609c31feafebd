// Runs before Jest, so that no test spends its time limit on an installation.
import { buildDotnet } from '../interop/dotnet-build';
import { cleanUp } from './clean-up';
import { type ProgramName, requireProgram } from './programs';

const NEEDED: ProgramName[] = [
  'rabbitmq',
  'dotnet',
  'postgres',
  'mosquitto',
  'sshd',
  'openssl',
  'chromium',
  'helm',
];

async function provide(): Promise<void> {
  for (const name of NEEDED) {
    await requireProgram(name).catch((error: Error) => {
      console.error(error.message);
      process.exitCode = 1;
    });
  }
  if (!process.exitCode) await Promise.all([buildDotnet('Peer'), buildDotnet('Controller')]).finally(cleanUp);
}

void provide();
