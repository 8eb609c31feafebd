import { Slots } from './slots';

describe('Slots', () => {
  it('admits those who wait in order', async () => {
    const slots = new Slots(1);
    const admitted = [];
    expect(slots.acquire()).toBeUndefined();
    const turns = ['a', 'b', 'c'].map((name) => slots.acquire().then(() => admitted.push(name)));
    for (const [i, turn] of turns.entries()) {
      expect(admitted).toHaveLength(i);
      slots.release();
      await turn;
    }
    expect(admitted).toEqual(['a', 'b', 'c']);
  });

  it('admits nobody until a reclaimed slot is made up for', async () => {
    const slots = new Slots(1);
    const admitted = jest.fn();
    void slots.acquire();
    slots.reclaim();
    const turn = slots.acquire().then(admitted);
    slots.release();
    await new Promise(setImmediate);
    expect(admitted).not.toHaveBeenCalled();
    slots.release();
    await turn;
  });
});
