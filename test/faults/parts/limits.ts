import { join } from 'node:path';
import { call, onEvent, send, when, writeDataflow } from '../../e2e/dataflow-files';
import { runCli, startRabbitMq, tempFolder } from '../../support';
import { Feeder } from '../feeder';
import { onPost, post, startReplica } from '../hosts';
import type { Part } from '../part';

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };
const MOST_MS = 1000;

const OVERSIZED = JSON.stringify({ text: 'x'.repeat(24 * 2 ** 20) });
const OVER_NESTED = '['.repeat(7e6) + ']'.repeat(7e6);
const CYCLING = '{"again":"yes"}';
const SELF_CONTAINING = 'transformations: &all\n  - { type: Group@1, transformations: *all }\n';

/** Nine levels of nine aliases each. */
function aliasBomb(): string {
  const group = (level: number) => {
    const inner =
      level === 0
        ? ''
        : Array(9)
            .fill(`*level${level - 1}`)
            .join();
    return `  - &level${level} { type: Group@1, transformations: [${inner}] }\n`;
  };
  return `transformations:\n${Array.from({ length: 10 }, (_, level) => group(level)).join('')}`;
}

export const limitsPart: Part = {
  name: 'limits',
  title: 'Input past a limit, under a 256 MB heap',
  async run() {
    // The broker would otherwise be the one to refuse.
    const broker = await (await startRabbitMq({ config: ['max_message_size = 67108864'] })).newVhost();
    const file = writeDataflow({
      A: [onEvent, when('$.again', 'yes', send('A'))],
      C: [onEvent, when('$.again', 'yes', call('C'))],
      H: [onPost('/in'), call('C', { path: '$.body' })],
    });
    const [host, feeder] = [await startReplica(file, broker, '', SMALL_HEAP), await Feeder.open(broker)];

    // Each gives the product's refusal.
    const asEvent = (value: string) => async () => {
      const before = host.logLines('is set aside').length;
      await feeder.feed('A', value);
      return host.waitFor(() => host.logLines('is set aside')[before], { intervalMs: 5 });
    };
    const asRequest = (body: string) => async () => (await post(host, '/in', body, 30_000)).text();
    const asPipeline = (text: string) => async () =>
      (await runCli(['exec', join(tempFolder({ 'a.yaml': text }), 'a.yaml')], { env: SMALL_HEAP })).stderr;
    const cases: [input: string, refuse: () => Promise<string>, cause: RegExp][] = [
      ['An event of 24 MiB', asEvent(OVERSIZED), /size limit/],
      ['A request of 24 MiB', asRequest(OVERSIZED), /limit/],
      ['An event nested 7 million deep', asEvent(OVER_NESTED), /nest/i],
      ['A request nested 7 million deep', asRequest(OVER_NESTED), /nest/i],
      ['A cycle of events', asEvent(CYCLING), /hop/],
      ['A cycle of commands', asRequest(CYCLING), /hop/],
      ['A pipeline file that contains itself', asPipeline(SELF_CONTAINING), /nested deeper/],
      ['A pipeline file of 9⁹ aliases', asPipeline(aliasBomb()), /alias/i],
    ];

    const findings = {
      rows: [] as { Input: string; 'Refused after ms': number }[],
      violations: [] as string[],
    };
    for (const [Input, refuse, cause] of cases) {
      const startedAt = performance.now();
      const refusal = await refuse();
      const ms = performance.now() - startedAt;
      findings.rows.push({ Input, 'Refused after ms': ms });
      if (!cause.test(refusal)) findings.violations.push(`${Input} gave: ${refusal.slice(0, 500)}`);
      if (ms > MOST_MS) findings.violations.push(`${Input} took over ${MOST_MS} ms`);
    }
    if (!(await host.isReady())) throw host.failure('it is not ready afterwards');
    return findings;
  },
};
