export interface Case {
  name: string;
  title: string;
  kind: 'event' | 'command';
  payloadBytes: number;
  /** The parallelism of the sender's ForEach. .NET awaits each event's confirm within it; the host does not. */
  inFlight: number;
  /** How many messages one run of the sending pipeline sends. */
  batch: number;
  oneProcess?: true;
  /** Latency is a case of its own, since the tap that measures it takes CPU time from the rest. */
  latency?: true;
  /** The least gain over .NET that is wanted. */
  goals: Partial<Record<Figure, number>>;
}

export type Figure = 'rate' | 'cpu' | 'receiverCpu' | 'p50' | 'p99' | 'memory';

const events = { kind: 'event', payloadBytes: 1024, inFlight: 64, batch: 1000 } as const;
const commands = { ...events, kind: 'command' } as const;
const serialCommands = { ...commands, inFlight: 1, batch: 200 } as const;

export const cases: Case[] = [
  { ...events, name: 'events', title: 'Events, 1 KB, 64 in flight', goals: { rate: 2, cpu: 2, memory: 1 } },
  {
    ...events,
    inFlight: 1,
    name: 'events-serial',
    title: '1,000 events from a ForEach with parallelism 1',
    goals: { rate: 4, memory: 1 },
  },
  {
    ...events,
    payloadBytes: 100 * 1024,
    batch: 128,
    name: 'events-large',
    title: 'Events, 100 KB',
    goals: { rate: 1.5, receiverCpu: 2, memory: 1 },
  },
  { ...commands, name: 'commands', title: 'Commands, 1 KB, 64 in flight', goals: { rate: 2, memory: 1 } },
  {
    ...commands,
    latency: true,
    name: 'commands-latency',
    title: 'Commands, 1 KB, 64 in flight',
    goals: { p99: 2 },
  },
  {
    ...serialCommands,
    latency: true,
    name: 'commands-serial',
    title: 'Commands, one at a time',
    goals: { p50: 1, p99: 1, memory: 1 },
  },
  {
    ...commands,
    oneProcess: true,
    name: 'commands-local',
    title: 'Commands, both pipelines in one process',
    goals: { rate: 20, memory: 1 },
  },
];

/** The JSON text of a list of turbine readings, of at least `bytes`. */
export function payload(bytes: number): string {
  const readings: object[] = [];
  for (let size = 0, n = 0; size < bytes; n++) {
    const reading = {
      turbine: `WT-${100 + (n % 40)}`,
      time: new Date(Date.UTC(2026, 0, 1, 0, n * 10)).toISOString(),
      windSpeed: 3.25 + (n % 19),
      power: 150 + n * 7,
      online: n % 11 > 0,
    };
    readings.push(reading);
    size += JSON.stringify(reading).length + 1;
  }
  return JSON.stringify({ site: 'North Ridge', readings });
}
