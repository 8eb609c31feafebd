import { Pace } from './pace';

it('is fast from a window per quarter second, until a window takes over a second', () => {
  const pace = new Pace(100);
  let now = 0;
  const verdictAt = (perSecond) => {
    for (let i = 0; i < perSecond * 2; i++) pace.count((now += 1000 / perSecond));
    return pace.isFast;
  };
  expect([300, 500, 150, 80, 300].map(verdictAt)).toEqual([false, true, true, false, false]);
});
