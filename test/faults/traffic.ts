import { setTimeout as sleep } from 'node:timers/promises';
import { call, send } from '../e2e/dataflow-files';
import type { Host } from '../support';
import { onPost, post } from './hosts';

const COMMAND_TIMEOUT_SECONDS = 10;
/** A command with no outcome by then hangs. */
const COMMAND_PATIENCE_MS = (COMMAND_TIMEOUT_SECONDS + 5) * 1000;
/** Events wait out an outage, so this is longer than any fault. */
const EVENT_PATIENCE_MS = 300_000;
const EVENTS_PER_REQUEST = 10;
const EVENT_REST_MS = 100;
const COMMAND_REST_MS = 200;

/** The pipelines `I` and `J`, through which `Traffic` sends its events and its commands. */
export const gatewayPipelines = (eventTarget: string, commandTarget: string) => ({
  I: [
    onPost('/events'),
    { type: 'ForEach@1', iterationPath: '$.body', transformations: [send(eventTarget, { path: '$.key' })] },
  ],
  J: [onPost('/commands'), call(commandTarget, { path: '$.body', timeoutSeconds: COMMAND_TIMEOUT_SECONDS })],
});

/**
 * Numbered events and commands, sent through a host that runs `gatewayPipelines`. Nothing is sent a second
 * time from here, so every duplicate is the product's. A lane sends up to 100 events and 10 commands a second.
 */
export class Traffic {
  readonly confirmed: number[] = [];
  readonly answered: number[] = [];
  /** The error of each command that failed. */
  readonly failed: string[] = [];
  /** What must never happen: a request that hangs, a refused event, an answer to another command. */
  readonly violations: string[] = [];

  /** Events and commands count together, so no two messages have the same number. */
  private last = 0;
  private isStopped = false;
  private readonly lanes: Promise<void>[];

  constructor(
    private readonly gateway: Host,
    lanes: number,
  ) {
    this.lanes = Array.from({ length: lanes }).flatMap(() => [
      this.repeat(() => this.sendEvents(), EVENT_REST_MS),
      this.repeat(() => this.sendCommand(), COMMAND_REST_MS),
      this.repeat(() => this.sendCommand(), COMMAND_REST_MS),
      this.repeat(() => this.sendCommand(), COMMAND_REST_MS),
    ]);
  }

  /** Resolves when every request has its outcome. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all(this.lanes);
  }

  private async repeat(request: () => Promise<void>, restMs: number): Promise<void> {
    while (!this.isStopped && this.gateway.running) {
      await request().catch((error: Error) => this.violations.push(error.message));
      await sleep(restMs);
    }
  }

  private async sendEvents(): Promise<void> {
    const batch = Array.from({ length: EVENTS_PER_REQUEST }, () => ({ n: ++this.last }));
    const response = await post(this.gateway, '/events', JSON.stringify(batch), EVENT_PATIENCE_MS);
    const text = await response.text();
    if (!response.ok) throw new Error(`Events were refused with ${response.status}: ${text}`);
    this.confirmed.push(...batch.map(({ n }) => n));
  }

  private async sendCommand(): Promise<void> {
    const n = ++this.last;
    const response = await post(this.gateway, '/commands', JSON.stringify({ n }), COMMAND_PATIENCE_MS).catch(
      (error: Error) => Promise.reject(new Error(`Command ${n} has no outcome: ${error.message}`)),
    );
    const text = await response.text();
    if (!response.ok) this.failed.push(text);
    else if (JSON.parse(text).pipelineResult?.n === n) this.answered.push(n);
    else throw new Error(`Command ${n} was answered with ${text}`);
  }
}
