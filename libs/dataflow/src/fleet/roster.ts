import type { Member, ReplicaReport } from './reports';

export const ROLL_CALL_MS = 30_000;
/** How long a replica that went without a farewell is listed as silent. */
const REMEMBER_MS = 4 * ROLL_CALL_MS;

/** The other replicas that this one has heard lately. */
export class Roster {
  private readonly members = new Map<string, { readonly member: Member; readonly heardAt: number }>();

  note(member: Member): void {
    this.members.set(member.id, { member, heardAt: Date.now() });
    for (const [id, { heardAt }] of this.members)
      if (Date.now() - heardAt > REMEMBER_MS) this.members.delete(id);
  }

  /** Those that run one of these DataFlows. */
  running(dataflows: ReadonlySet<string>): ReplicaReport['knows'] {
    return [...this.members.values()].flatMap(({ member, heardAt }) =>
      member.dataflows.some((key) => dataflows.has(key))
        ? { ...member, dataflows: [], heardAt: new Date(heardAt).toISOString() }
        : [],
    );
  }
}
