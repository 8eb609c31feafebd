import { verdictOf } from './verdict';

function verdict({
  state = 'running',
  broker = 'connected',
  backlog = 0,
  consumers = 1,
  input = 0,
  error = 0,
}) {
  const pipeline = {
    id: 'p',
    name: 'Intake',
    replica: { state, records: { error: 0 } },
    broker: { backlog, consumers, setAside: 0 },
  };
  const history = new Map([['p', [{ time: 1, seconds: 1, input, output: input - error, error }]]]);
  return verdictOf({ broker: { state: broker } }, { pipelines: [pipeline] }, history).label;
}

it.each([
  [{}, 'Idle'],
  [{ input: 10, error: 1, backlog: 500 }, 'Data is flowing'],
  [{ input: 10, error: 9 }, 'Most records fail in Intake'],
  [{ state: 'paused', backlog: 5, consumers: 0 }, 'Paused at Intake'],
  [{ state: 'outage' }, 'Stuck at Intake'],
  [{ backlog: 5, consumers: 0 }, 'Stuck at Intake'],
  [{ broker: 'blocked', input: 10 }, 'Stuck at the broker'],
])('sums %j up as "%s"', (figures, label) => {
  expect(verdict(figures)).toBe(label);
});
