import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

export interface Workload {
  /** In units of U, the CPU time of `JSON.stringify(JSON.parse(input))`. */
  budget: number;
  /** What the .NET engine took on the plain input, in U. */
  dotnet: number;
  /** Of the .NET engine's output for the plain input. */
  digest: string;
  /** The pipeline as plain code, which gives the expected output for the other inputs. */
  model(input: any): unknown;
}

export const WORKLOADS: Record<string, Workload> = {
  'scalar-10': {
    budget: 2.5,
    dotnet: 5,
    digest: 'eb5e6953aee8e645677cf09e5c92cc106d948e3547a88b31a79c2eb177d0c89d',
    model({ mA, ...input }) {
      const bar = Math.round((mA - 4) * 100) / 100;
      const [device, until, day] = [input.device.toUpperCase(), '2026-05-04T07:07:08Z', '20260504'];
      const line = `${device};${day};${bar}`;
      return {
        ...input,
        device,
        count: Number(input.count),
        bar,
        until,
        day,
        source: 'bench',
        line,
        digest: sha256(line),
      };
    },
  },
  'foreach-1000': {
    budget: 3,
    dotnet: 63,
    digest: 'c69bee7902d8fbe8277334e4e6fad3708b4382815beb296873c834ebff287073',
    model: (input) => ({
      ...input,
      result: input.items.map((item) => {
        const sku = item.sku.toUpperCase();
        return {
          ...item,
          sku,
          code: Number(item.code),
          total: item.qty * input.price,
          label: `${input.site}/${sku}`,
          seen: true,
        };
      }),
    }),
  },
  'join-1000x1000': {
    budget: 2,
    dotnet: 13.5,
    digest: '97630b28020ae435d0a76dcaea177d36844539326746c9296a83d2362313d5e9',
    model: (input) => ({
      ...input,
      orders: input.orders.map((order, i) => ({ ...order, customer: [input.customers[i]] })),
    }),
  },
  'passthrough-100k': {
    budget: 0.9,
    dotnet: 1.85,
    digest: 'e2a39b5805255e9b80465e7e211a6db855a9e465e540ff142c1cb3ad99adda96',
    model: (input) => ({ ...input, seen: true }),
  },
};

const plain = (template: unknown): string => JSON.stringify(expand(template));
const nonAscii = (template: unknown): string => plain(template).replace(/(?<=[a-z])-(?=\d)/g, '-ü€');

/** Ways to write a workload's input. All but `plain` have twice its budget. */
export const VARIANTS: Record<string, (template: unknown) => string> = {
  plain,
  'floats as 6.0': (template) => plain(template).replace(/(?<=":)\d+(?=[,}])/g, '$&.0'),
  'non-ASCII': nonAscii,
  'non-ASCII, escaped': (template) => nonAscii(template).replaceAll('ü€', '\\u00FC\\u20AC'),
  'ten times the size': (template) => JSON.stringify(expand(template, { scale: 10 })),
  indented: (template) => JSON.stringify(expand(template), null, 2),
  'irregular items': (template) => JSON.stringify(expand(template, { extra: irregularMembers })),
};

export function readWorkload(name: string): { yaml: string; template: unknown } {
  const read = (suffix: string) => readFileSync(`test/conformance/workloads/${name}${suffix}`, 'utf8');
  return { yaml: read('.yaml'), template: JSON.parse(read('.input.json')) };
}

function expand(template: any, settings: { scale?: number; extra?: (i: number) => object } = {}, i = 0): any {
  if (typeof template === 'string') return template === '#{i}' ? i : template.replaceAll('{i}', `${i}`);
  if (typeof template !== 'object' || Array.isArray(template)) return template;
  if ('$repeat' in template) {
    const length = template.$repeat * (settings.scale ?? 1);
    return Array.from({ length }, (_, n) => ({
      ...settings.extra?.(n),
      ...expand(template.item, settings, n),
    }));
  }
  return Object.fromEntries(
    Object.entries(template).map(([key, value]) => [key, expand(value, settings, i)]),
  );
}

/** One of 64 sets of optional members, with nesting, escapes and long text. */
function irregularMembers(i: number): object {
  const members = Object.entries({
    note: `Line one\nsaid "${i}" in C:\\logs`,
    position: { lat: 48.3 + i / 7919, lon: -14.28, path: [[i, 1], []] },
    parent: null,
    text: 'Lorem ipsum dolor sit amet, consectetur adipiscing elit. '.repeat(3),
    samples: [1e-7, -2.5, i],
    [`sensor${i % 5}`]: false,
  });
  return Object.fromEntries(members.filter((_, bit) => ((i * 37) >> bit) & 1));
}
