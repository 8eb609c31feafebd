import { controlStorm } from './control-storm';

// CONTROL_STORM_SEEDS=1,2,3 tries other orders.
const seeds = (process.env.CONTROL_STORM_SEEDS ?? '7').split(',').map(Number);

describe.each(seeds)('reloads, pauses and outages in the order of seed %i', (seed) => {
  it.each([false, true])('hang nothing and lose nothing (broker: %s)', async (hasBroker) => {
    const result = await controlStorm(seed, 40, hasBroker);
    expect(result).toMatchObject({ lost: [], setAside: '', bystanderStatuses: [200], exitCode: 0 });
    expect(result.slowestControlMs).toBeLessThan(2000);
    expect(result.slowestMendMs).toBeLessThan(10_000);
  });
});
