import { loadPipeline, runPipeline } from '../../../../test/engine/run-pipeline';
import { PEOPLE_SIMULATORS } from './people-simulators';

const simulation = (key, configuration = '') =>
  `{ type: Simulation@1, simulations: [{ targetPath: v, simulatorKey: ${key}, configuration: "${configuration}" }] }`;
const simulate = (key, configuration?) => runPipeline(`transformations: [${simulation(key, configuration)}]`);

describe('Simulation@1', () => {
  afterEach(() => jest.restoreAllMocks());

  it.each([
    ['Math.IntRandom', '{min:-2, max:2}', 0, '-2'],
    ['Math.IntRandom', '{min:-2, max:2}', 0.999, '2'],
    ['Math.IntRandom', '', 0.999, '100'],
    ['Math.DoubleRandom', "{'min':10,max : 20}", 0.5, '15.0'],
    ['Energy.SteppedDateTime', "{startDate:'2026-01-01T06:00:00Z',index:5}", 0, '"2026-01-01T07:15:00Z"'],
    [
      'Energy.SteppedDateTime',
      "{startDate:'2026-01-01',index:2,stepSize:'P1DT1H'}",
      0,
      '"2026-01-03T02:00:00Z"',
    ],
    ['Energy.DateTime', "{startDate:'2026-01-01',endDate:'2026-01-02'}", 0.5, '"2026-01-01T12:00:00Z"'],
    ['Energy.PvProfile', '{slotIndex:48,peakKwp:8}', 0, '2.0'],
    ['Energy.PvProfile', '{slotIndex:16}', 0, '0.0'],
    ['Math.Constant', '{ amplitude: 6}', 0, '6'],
  ])('%s with %p turns a draw of %d into %s', async (key, configuration, draw, value) => {
    jest.spyOn(Math, 'random').mockReturnValue(draw);
    expect(await simulate(key, configuration)).toBe(`{"v":${value}}`);
  });

  it.each([
    ['Math.Sinus', 125, '3.0'],
    ['Math.Triangle', 0, '-3.0'],
    ['Math.Triangle', 1000, '3.0'],
    ['Math.Triangle', 1500, '0.0'],
  ])('%s at %d ms is %s', async (key, now, value) => {
    jest.spyOn(performance, 'now').mockReturnValue(now);
    expect(await simulate(key, '{amplitude:3, frequency:2}')).toBe(`{"v":${value}}`);
  });

  it.each(['h0', 'G0', 'L0'])("spreads a day's energy over the profile %s", async (profile) => {
    const slots = Array.from({ length: 96 }, (_, slot) =>
      simulate('Energy.LoadProfile', `{profile:${profile},slotIndex:${slot}}`),
    );
    const values = (await Promise.all(slots)).map((text) => JSON.parse(text).v);
    expect(values.reduce((sum, value) => sum + value)).toBeCloseTo(10);
    expect(values[72]).toBeGreaterThan(values[0] * 4);
  });

  it('makes up a metering point number', async () =>
    expect(await simulate('Energy.MeteringPointNumber')).toMatch(/^\{"v":"AT\d{29}"\}$/));

  it('makes up one person for all keys of an execution', async () => {
    const keys = Object.keys(PEOPLE_SIMULATORS);
    const simulations = keys.map((key) => ({ simulatorKey: key, targetPath: `$['${key}']` }));
    const values = JSON.parse(
      await runPipeline(
        `transformations: [${JSON.stringify({ type: 'Simulation@1', locale: 'de', simulations })}]`,
      ),
    );
    expect(keys.filter((key) => (values[key] ?? '') === '')).toEqual([]);
    expect(values['Person.FullName']).toBe(`${values['Person.FirstName']} ${values['Person.LastName']}`);
    expect(values['Address.ZipCode']).toMatch(/^\d{5}$/);
  });

  it('makes up words', async () => {
    expect(await simulate('Text.Lorem.Word', '{count:3}')).toMatch(/^\{"v":"\w+ \w+ \w+"\}$/);
  });

  it.each([
    ['Energy.LoadProfile', '{slotIndex:96}', 'not be greater than 95'],
    ['Energy.LoadProfile', '{profile:X9}', 'one of H0, G0, L0'],
    ['Math.Sinnus', '', "Did you mean 'Math.Sinus'?"],
    ['Math.IntRandom', '{min:5, max:1}', 'no whole number from 5 to 1'],
    ['Math.IntRandom', '{min:few}', "'few' is not a number"],
  ])('refuses %s with %p', async (key, configuration, message) => {
    await expect(loadPipeline(`transformations: [${simulation(key, configuration)}]`)).rejects.toThrow(
      message,
    );
  });
});
