import assert from 'node:assert/strict';
import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { PROJECT_ROOT, run, tempFolder } from '../support';

/** A folder that stands for a stage's file system. */
export class Stage {
  readonly root = tempFolder();
  readonly env: Record<string, string> = {};
  readonly config: Record<string, string> = {};
  workdir = this.root;

  constructor() {
    chmodSync(this.root, 0o755);
    mkdirSync(this.path('/usr/local/bin'), { recursive: true });
    symlinkSync(process.execPath, this.path('/usr/local/bin/node'));
  }

  path(inImage: string): string {
    return join(inImage.startsWith('/') ? this.root : this.workdir, inImage);
  }

  /** Points the absolute paths in a line into this stage. */
  rooted(line: string): string {
    return line.replace(/(?<=[\s=])\//g, `${this.root}/`);
  }
}

/** What .dockerignore lets through. It excludes everything and then lists exceptions. */
function buildContext(): string {
  const [first, ...exceptions] = readFileSync(join(PROJECT_ROOT, '.dockerignore'), 'utf8').trim().split('\n');
  assert.equal(first, '*');
  const context = tempFolder();
  for (const name of exceptions.map((line) => line.slice(1)))
    cpSync(join(PROJECT_ROOT, name), join(context, name), { recursive: true });
  return context;
}

/** Carries out docker/Dockerfile without an engine: this Node.js stands for the base image. */
export async function buildImage(): Promise<Stage> {
  const context = buildContext();
  const stages = new Map<string | undefined, Stage>();
  const lines = readFileSync(join(PROJECT_ROOT, 'docker/Dockerfile'), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => /^[A-Z]/.test(line));
  let stage!: Stage;

  for (const line of lines) {
    console.log(line);
    const [instruction = '', ...words] = line.split(/\s+/);
    const argumentsOf = (text: string) => text.slice(instruction.length).trim();
    if (instruction === 'FROM') {
      assert.equal(
        process.versions.node.split('.')[0],
        /node:(\d+)/.exec(line)?.[1],
        'Use the Node.js of the base image',
      );
      stages.set(/ AS (\w+)/.exec(line)?.[1], (stage = new Stage()));
    } else if (instruction === 'WORKDIR') {
      mkdirSync((stage.workdir = stage.path(words[0]!)), { recursive: true });
    } else if (instruction === 'COPY') {
      const from = /--from=(\w+)/.exec(line)?.[1];
      const target = words.pop()!;
      for (const source of words.slice(from ? 1 : 0)) {
        cpSync(
          from ? stages.get(from)!.path(source) : resolve(context, source),
          stage.path(target.endsWith('/') ? target + source : target),
          { recursive: true, verbatimSymlinks: true },
        );
      }
    } else if (instruction === 'RUN') {
      const env = {
        ...process.env,
        ...stage.env,
        PATH: dirname(process.execPath) + delimiter + process.env.PATH,
      };
      await run('sh', ['-c', argumentsOf(stage.rooted(line))], { cwd: stage.workdir, env });
    } else if (instruction === 'ENV') {
      Object.assign(stage.env, Object.fromEntries(words.map((word) => stage.rooted(word).split('='))));
    } else {
      stage.config[instruction] = argumentsOf(line);
    }
  }
  return stage;
}
