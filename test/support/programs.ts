import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { run } from './child';

interface Program {
  /** The executable's file name. */
  file: string;
  /** Where to look besides PATH. A relative folder lies in the program's conda environment. */
  folders?: string[];
  /** Tells the right version from others. */
  accepts?: (path: string) => boolean;
  /** Debian packages, used by root. */
  apt?: string[];
  /** conda-forge packages, used by everyone else and where Debian has none. */
  conda?: string[];
}

export const isRoot = process.getuid?.() === 0;

const entries = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

const isRabbitMq = (version: string) => (path: string) =>
  entries(join(dirname(realpathSync(path)), '../plugins')).some((name) =>
    name.startsWith(`rabbit-${version}.`),
  );

export const programs = {
  rabbitmq: {
    file: 'rabbitmq-server',
    folders: ['lib/rabbitmq/sbin', '/usr/lib/rabbitmq/bin'],
    accepts: isRabbitMq('4'),
    conda: ['rabbitmq-server=4'],
  },
  'rabbitmq-3': {
    file: 'rabbitmq-server',
    folders: ['/usr/lib/rabbitmq/bin'],
    accepts: isRabbitMq('3'),
    apt: ['rabbitmq-server'],
  },
  dotnet: {
    file: 'dotnet',
    folders: ['lib/dotnet'],
    accepts: (path) => /^10\./m.test(spawnSync(path, ['--list-sdks'], { encoding: 'utf8' }).stdout),
    conda: ['dotnet-sdk=10'],
  },
  postgres: {
    file: 'postgres',
    folders: entries('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`),
    apt: ['postgresql'],
    conda: ['postgresql'],
  },
  mosquitto: { file: 'mosquitto', folders: ['sbin', '/usr/sbin'], apt: ['mosquitto'], conda: ['mosquitto'] },
  sshd: { file: 'sshd', folders: ['/usr/sbin'], apt: ['openssh-server'], conda: ['openssh'] },
  openssl: { file: 'openssl', apt: ['openssl'], conda: ['openssl'] },
  chromium: { file: 'chromium', apt: ['chromium'] },
  miller: { file: 'mlr', apt: ['miller'], conda: ['miller'] },
  duckdb: { file: 'duckdb', conda: ['duckdb-cli'] },
  helm: { file: 'helm', conda: ['kubernetes-helm'] },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof programs;

export const CACHE = join(homedir(), '.cache/dataflow-host');

export const condaEnvironment = (name: ProgramName) => join(CACHE, name);

const pathFolders = () => (process.env.PATH ?? '').split(delimiter);
const isOnPath = (file: string) => pathFolders().some((folder) => existsSync(join(folder, file)));

function find(name: ProgramName): string | undefined {
  const { file, folders = [], accepts = () => true }: Program = programs[name];
  return [...folders, 'bin', ...pathFolders()]
    .map((folder) => join(folder.startsWith('/') ? '' : condaEnvironment(name), folder, file))
    .find((path) => existsSync(path) && accepts(path));
}

async function install(name: ProgramName): Promise<void> {
  const { apt, conda }: Program = programs[name];
  if (apt && isRoot && isOnPath('apt-get')) {
    process.stderr.write(`Installing ${apt.join(', ')} with apt-get\n`);
    // RUNLEVEL and SYSTEMD_OFFLINE keep the package from starting its service.
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive', RUNLEVEL: '1', SYSTEMD_OFFLINE: '1' };
    await run('apt-get', ['update'], { env });
    await run('apt-get', ['install', '-y', '--no-install-recommends', '-oDPkg::Lock::Timeout=300', ...apt], {
      env,
    });
  } else if (conda && isOnPath('micromamba')) {
    const prefix = condaEnvironment(name);
    process.stderr.write(`Installing ${conda.join(', ')} from conda-forge into ${prefix}\n`);
    await run('micromamba', [
      'create',
      '-y',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...conda,
    ]);
  }
}

/** The path of a program that tests need. It is installed if it is missing and that can be done. */
export async function requireProgram(name: ProgramName): Promise<string> {
  const path = find(name) ?? (await install(name).then(() => find(name)));
  if (path) return path;
  const { file, apt, conda }: Program = programs[name];
  const ways = [
    `put ${file} on PATH`,
    apt && `run "sudo apt-get install ${apt.join(' ')}"`,
    conda && `install micromamba, which lets the tests fetch ${conda.join(' ')} from conda-forge`,
  ];
  throw new Error(
    `The tests need ${name}, which was not found. To provide it, ${ways.filter(Boolean).join(', or ')}.`,
  );
}
