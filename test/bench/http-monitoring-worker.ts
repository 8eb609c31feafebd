import 'reflect-metadata';
import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DataflowHost, HostingModule } from '@dataflow-host/dataflow';
import { EventHub } from '@dataflow-host/event-hub';
import { NodesModule } from '@dataflow-host/nodes';
import { NestFactory } from '@nestjs/core';
import { NodeSampler } from '../../libs/dataflow/src/monitoring/node-sampler';
import { RunMonitor } from '../../libs/dataflow/src/run/run-monitor';
import { asReceived, cpuPerCall } from './engine-timing';
import { ORDER } from './http-order';

export interface MonitoringRequest {
  file: string;
  stateDir: string;
  rounds: number;
}

/** CPU microseconds per event, by round. */
export interface MonitoringSamples {
  on: number[];
  off: number[];
}

const IN_FLIGHT = 64;
const SAMPLE_MS = 100;
const WARM_UP_ROUNDS = 10;

// The product has no switch for its counters, so the baseline gets one here.
let isOn = true;
const { count } = RunMonitor.prototype;
const { take } = NodeSampler.prototype;
RunMonitor.prototype.count = function (run, failure) {
  if (isOn) count.call(this, run, failure);
};
NodeSampler.prototype.take = function () {
  return isOn ? take.call(this) : undefined;
};

async function main({ file, stateDir, rounds }: MonitoringRequest): Promise<void> {
  const imports = [NodesModule, HostingModule.forRoot({ paths: [file], stateDir })];
  const application = await NestFactory.createApplicationContext(
    { module: class Bench {}, imports },
    { logger: false },
  );
  const hub = application.get(EventHub);
  const [{ definition, counters }] = application.get(DataflowHost).pipelines;
  const message = {
    value: asReceived(ORDER),
    senderRtId: definition.address.pipelineRtId,
    transactionStarted: new Date().toISOString(),
    externalReceived: null,
    hops: 1,
  };
  let counted = 0;
  const sendBatch = async (): Promise<void> => {
    await Promise.all(
      Array.from({ length: IN_FLIGHT }, () =>
        hub.transport.sendEvent(definition.address, message, { style: 'auto' }),
      ),
    );
    if (isOn) counted += IN_FLIGHT;
    // Lets the sampler's timer fire.
    await nextTurn();
  };

  const samples: MonitoringSamples = { on: [], off: [] };
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (isOn of round % 2 ? [true, false] : [false, true]) {
      const cpu = (await cpuPerCall(sendBatch, SAMPLE_MS)) / IN_FLIGHT;
      if (round >= 0) samples[isOn ? 'on' : 'off'].push(cpu);
    }
  }
  assert.deepEqual(counters.runs, { succeeded: counted, failed: 0 });
  await application.close();
  console.log(JSON.stringify(samples));
}

void main(JSON.parse(process.argv[2]));
