import type { Subscription, SubscriptionState } from '../../contract/transport';
import { Intake, INTAKE_LEASE } from './intake';
import { LeasedWork } from './leased-work';
import type { OrderedPipeline } from './ordered-pipeline';
import { Partition } from './partition';
import { PartitionShare } from './partition-share';

/** This replica's part in running a pipeline's events in order. */
export class OrderedSubscription implements Subscription {
  private readonly intake: Intake;
  private readonly intakeLease: LeasedWork;
  private readonly share?: PartitionShare;
  private hasStarted = false;
  private closing?: Promise<unknown>;
  private isClosed = false;

  constructor(private readonly pipeline: OrderedPipeline) {
    const { partitions = 0 } = pipeline.ordering ?? {};
    this.intake = new Intake(pipeline);
    this.intakeLease = new LeasedWork(pipeline, INTAKE_LEASE, (held, stopped) =>
      this.intake.run(held, stopped),
    );
    if (partitions > 1) this.share = new PartitionShare(pipeline, partitions);
  }

  get state(): SubscriptionState {
    return this.status.state;
  }

  get reason(): string | undefined {
    return this.status.reason;
  }

  /** Of the events that this replica holds. */
  get counts() {
    const sum = { backlog: 0, redelivering: 0, heldBack: 0 };
    for (const { counts } of this.partitions) {
      sum.backlog += counts.backlog;
      sum.redelivering += counts.redelivering;
      sum.heldBack += counts.heldBack;
    }
    return sum;
  }

  async close(): Promise<void> {
    await (this.closing ??= Promise.all([this.intakeLease.close(), this.share?.close()]));
    this.isClosed = true;
  }

  private get partitions(): Partition[] {
    const { current, oldPartitions } = this.intake;
    return [
      ...(this.share?.partitions ?? []),
      ...oldPartitions,
      ...(current instanceof Partition ? [current] : []),
    ];
  }

  private get status(): { state: SubscriptionState; reason?: string } {
    if (this.isClosed) return { state: 'closed' };
    const { receiving } = this.pipeline.bus;
    if (receiving.state === 'connecting') return { state: 'starting', reason: receiving.reason };
    const own = this.intake.current?.consumer;
    const failing = [own, ...this.partitions.map(({ consumer }) => consumer)].find(
      (each) => each?.state === 'failing' || each?.state === 'stuck',
    );
    if (failing) return { state: 'starting', reason: failing.reason };
    if (own?.reason) return { state: 'standing-by', reason: own.reason };

    // A takeover within a running replica is too short to make it unready.
    const lease = this.intakeLease.state;
    this.hasStarted ||=
      lease === 'standing-by' || own?.state === 'serving' || this.intake.oldPartitions.length > 0;
    if (!this.hasStarted) return { state: 'starting' };
    if (this.share || lease === 'held') return { state: 'consuming' };
    return { state: 'standing-by', reason: 'another replica has all the keys; partitions would spread them' };
  }
}
