import { newVhost, startRabbitMq, type VhostOptions } from '../../../test/support';
import { hubContract } from './contract.shared-spec';

const on = (options: VhostOptions) => async () => ({
  broker: { urls: [await newVhost(options)], instancePrefix: 'Plant-7' },
});

describe('one RabbitMQ hub keeps the contract', () => hubContract(on({})));

describe('two RabbitMQ hubs keep the contract, as a restricted user on quorum queues', () =>
  hubContract(on({ restrictedUser: true, defaultQueueType: 'quorum' }), { separateSender: true }));

describe('two hubs keep the contract on RabbitMQ 3', () =>
  hubContract(
    async () => {
      const broker = await startRabbitMq({ installation: 'rabbitmq-3' });
      return { broker: { urls: [broker.url], instancePrefix: 'default' } };
    },
    { separateSender: true },
  ));
