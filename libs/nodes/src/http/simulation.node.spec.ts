import { loadPipeline, runPipeline } from '../../../../test/engine/run-pipeline';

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

  it('makes up words', async () => {
    expect(await simulate('Text.Lorem.Word', '{count:3}')).toMatch(/^\{"v":"\w+ \w+ \w+"\}$/);
  });

  it.each([
    ['Person.FirstName', '', 'only on .NET'],
    ['Math.Sinnus', '', "Did you mean 'Math.Sinus'?"],
    ['Math.IntRandom', '{min:5, max:1}', 'no whole number from 5 to 1'],
    ['Math.IntRandom', '{min:few}', "'few' is not a number"],
  ])('refuses %s with %p', async (key, configuration, message) => {
    await expect(loadPipeline(`transformations: [${simulation(key, configuration)}]`)).rejects.toThrow(
      message,
    );
  });
});
