import { startRabbitMq } from '../support';
import { cutConnections, freezeConnections, killBroker, killReplicas, raiseAlarm } from './faults';
import { runStorm } from './storm';

it('loses no confirmed event and leaves no command hanging, through one fault of each kind', async () => {
  const broker = await startRabbitMq({
    config: ['deprecated_features.permit.transient_nonexcl_queues = false'],
  });
  const report = await runStorm({
    nodes: [broker],
    seed: 5,
    events: 2000,
    commands: 200,
    lanes: 3,
    faults: [killReplicas, cutConnections, freezeConnections(1), raiseAlarm(0), killBroker],
  });
  expect(report.violations).toEqual([]);
}, 300_000);
