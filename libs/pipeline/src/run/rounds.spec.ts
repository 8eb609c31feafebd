import fc from 'fast-check';
import { ListStop } from './list-stop';
import { runRounds } from './rounds';
import { Run } from './run';

const newRun = (timeoutMs?) => new Run({ outside: undefined, timeoutMs });
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

describe('runRounds', () => {
  it('needs no promise for rounds that need none', () => {
    const seen = [];
    expect(runRounds(newRun(), 3, 1, (index) => void seen.push(index))).toBeUndefined();
    expect(seen).toEqual([0, 1, 2]);
  });

  it('starts rounds in order and within its limit, stops at a failure, and ends after all that it started', async () => {
    const kinds = fc.array(
      fc.constantFrom('returns', 'waits', 'waits', 'waits', 'waits', 'throws', 'rejects'),
      { maxLength: 20 },
    );
    await fc.assert(
      fc.asyncProperty(
        fc.scheduler(),
        kinds,
        fc.constantFrom(1, 2, 5, Infinity),
        async (scheduler, rounds, parallelism) => {
          const started = [];
          const waitingAtStarts = [];
          let waiting = 0;
          const round = (index) => {
            started.push(index);
            waitingAtStarts.push(waiting);
            if (rounds[index] === 'throws') throw new Error('failed');
            if (rounds[index] === 'returns') return undefined;
            waiting++;
            return scheduler.schedule(Promise.resolve()).then(() => {
              waiting--;
              if (rounds[index] === 'rejects') throw new Error('failed');
            });
          };
          const all = (async () => runRounds(newRun(), rounds.length, parallelism, round))();
          const hasFailed = await scheduler.waitFor(
            all.then(
              () => false,
              () => true,
            ),
          );

          expect(hasFailed).toBe(rounds.includes('throws') || rounds.includes('rejects'));
          expect(started).toEqual(upTo(hasFailed ? started.length : rounds.length));
          expect(rounds.slice(0, Math.max(started.length - 1, 0))).not.toContain('throws');
          expect(Math.max(0, ...waitingAtStarts)).toBeLessThan(parallelism);
          expect(waiting).toBe(0);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  it('goes on after a round whose nodes stop', async () => {
    const seen = [];
    await runRounds(newRun(), 3, 1, async (index) => {
      if (index === 1) throw new ListStop();
      seen.push(index);
    });
    expect(seen).toEqual([0, 2]);
  });

  describe('with rounds of a sixteenth of a millisecond', () => {
    let now;
    beforeEach(async () => {
      // A slice that an earlier test began, by another clock, ends with its turn.
      await new Promise(setImmediate);
      now = performance.now();
      jest.spyOn(performance, 'now').mockImplementation(() => now);
    });
    afterEach(() => jest.restoreAllMocks());

    /** Runs that many loops at once, and gives the longest time that other work had to wait. */
    async function longestWait(loops) {
      const seen = upTo(loops).map(() => []);
      let isOver = false;
      const round = (list) => (index) => {
        list.push(index);
        now += 1 / 16;
      };
      const all = Promise.all(seen.map((list) => runRounds(newRun(), 2000, 1, round(list))));
      void all.then(() => (isOver = true));
      expect(seen[0].length).toBeLessThan(2000);
      let longest = 0;
      while (!isOver) {
        const before = now;
        await new Promise(setImmediate);
        longest = Math.max(longest, now - before);
      }
      for (const list of seen) expect(list).toEqual(upTo(2000));
      return longest;
    }

    it.each([1, 64])('lets other work run after one time slice, with %i loop(s) under way', async (loops) => {
      expect(await longestWait(loops)).toBeLessThan(30);
    });
  });

  it('ends an endless loop at the deadline of its run', async () => {
    await expect(async () => runRounds(newRun(50), Infinity, 1, () => {})).rejects.toMatchObject({
      code: 'RUN_TIMEOUT',
    });
  });
});
