import fc from 'fast-check';
import { disjointFilters } from './topics';

const matches = (filter: string, topic: string) =>
  new RegExp(`^${filter.replaceAll('+', '[^/]*').replace('/#', '(/.*)?').replace('#', '.*')}$`).test(topic);

describe('the filters of a subscription', () => {
  it.each([
    [['a/+/p', 'a', 'a/#', 'a/#'], ['a/#']],
    [['+/x', 'a/+', '#'], ['#']],
    [
      ['#', '$SYS/#'],
      ['#', '$SYS/#'],
    ],
    [
      ['a/+', 'a/+/p', 'a'],
      ['a/+', 'a/+/p', 'a'],
    ],
  ])('%j are %j', (written, expected) => expect(disjointFilters(written)).toEqual(expected));

  it('match each wanted topic exactly once, or are refused for a topic that two match', () => {
    const longer = (topics: string[]) =>
      topics.flatMap((topic) => [...'abc'].map((level) => `${topic}/${level}`));
    const short = [...'abc'];
    const topics = [short, longer(short), longer(longer(short)), longer(longer(longer(short)))].flat();
    const filter = fc
      .tuple(fc.array(fc.constantFrom(...'ab+'), { maxLength: 2 }), fc.constantFrom(...'ab+#'))
      .map((levels) => levels.flat().join('/'));
    const timesMatched = (filters: string[], topic: string) =>
      filters.filter((each) => matches(each, topic)).length;
    fc.assert(
      fc.property(fc.array(filter, { minLength: 1, maxLength: 3 }), (written) => {
        let kept: string[];
        try {
          kept = disjointFilters(written);
        } catch {
          return topics.some((topic) => timesMatched(written, topic) > 1);
        }
        return topics.every(
          (topic) => timesMatched(kept, topic) === Math.min(1, timesMatched(written, topic)),
        );
      }),
      { seed: 16, numRuns: 200 },
    );
  });
});
