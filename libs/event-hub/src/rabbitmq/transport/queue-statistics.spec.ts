import { namesOf } from '../wire/names';
import { QueueStatisticsReader } from './queue-statistics';

const names = namesOf('default', { tenantId: 't', dataFlowRtId: 'f', pipelineRtId: 'p' });

function stage() {
  const queues = new Map();
  const checkQueue = jest.fn(async (queue) => queues.get(queue) ?? Promise.reject({ code: 404 }));
  const publisher = { hasRecentlySentTo: jest.fn(() => false) };
  const receiving = { use: (job) => job({ raw: { checkQueue } }) };
  return {
    queues,
    checkQueue,
    publisher,
    reader: new QueueStatisticsReader({ receiving, publisher } as any),
  };
}

it('does not ask again at once for queues that are missing', async () => {
  const { reader, checkQueue } = stage();
  await reader.read(names);
  expect(checkQueue).toHaveBeenCalledWith(names.events);
  checkQueue.mockClear();
  expect(await reader.read(names)).toEqual({ consumers: 0, backlog: 0, setAside: 0, redelivering: 0 });
  expect(checkQueue).not.toHaveBeenCalled();
});

it.each(['consumes', 'sends to'])('sees an event queue as soon as this process %s it', async (use) => {
  const { reader, queues, publisher } = stage();
  await reader.read(names);
  queues.set(names.events, { messageCount: 2, consumerCount: 1 });
  if (use === 'consumes') reader.noteConsumer(names.events);
  else publisher.hasRecentlySentTo.mockReturnValue(true);
  expect(await reader.read(names)).toMatchObject({ consumers: 1, backlog: 2 });
});
