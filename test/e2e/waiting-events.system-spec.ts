import { connect } from 'amqplib';
import { eventually, newVhost, runCli, startHost } from '../support';
import { idOf, onEvent, onPoll, send, writeDataflow } from './dataflow-files';

it('passes on the events that an earlier host left waiting, without sending one itself', async () => {
  const broker = await newVhost();
  const earlier = writeDataflow({ A: [onPoll(), send('X')], X: {} });
  expect((await runCli(['run', earlier, '--once', '--broker', broker])).code).toBe(0);

  const connection = await connect(broker);
  try {
    const channel = await connection.createChannel();
    const { queue } = await channel.assertQueue('', { exclusive: true });
    await channel.bindQueue(queue, `default-octo::com::dataflow-test-${'f'.repeat(24)}`, idOf('X'));
    await startHost(['run', writeDataflow({ A: [onEvent, send('X')], X: {} }), '--broker', broker]);
    await eventually(async () => expect((await channel.checkQueue(queue)).messageCount).toBe(1));
  } finally {
    await connection.close();
  }
});
