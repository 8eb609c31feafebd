import type { StatementError } from './transaction';

export const LOCK_NOT_AVAILABLE = '55P03';
export const READ_ONLY_TRANSACTION = '25006';

/**
 * SQLSTATEs that say nothing against the data: connection, feature, a sequence that is used up, transaction
 * state, login, database, schema, deadlock, syntax or privilege, resources, locks, shutdown, system, snapshot,
 * configuration, foreign servers and internal errors.
 */
const NOT_THE_DATA = /^(?:08|0A|2200H|25|28|3D|3F|40|42|53|55|57|58|72|F0|HV|XX)/;
/** Limits of the whole database, which share their SQLSTATE with a value that is too large. */
const DATABASE_LIMITS = /^(?:GetNew\w+Id|mdextend|mdzeroextend)$/;

/** Whether the server objects to a value. Whatever else goes wrong is an outage. */
export function isAboutData({ code = '', routine = '' }: StatementError): boolean {
  // Row-level security, and a value for a generated column, share their class with faults of the set-up.
  if (routine === 'ExecWithCheckOptions' || code === '428C9') return true;
  return !NOT_THE_DATA.test(code) && !DATABASE_LIMITS.test(routine);
}

/** Types such as `ltree`, `tsvector` and `geometry` report a bad value as a syntax or internal error. */
export function mayBeAboutData(error: StatementError): boolean {
  return isAboutData(error) || /^(?:42|XX)/.test(error.code ?? '');
}

export function describeRefusal({ message, detail, code }: StatementError): string {
  return `${message} (SQLSTATE ${code})${detail ? `. ${detail}` : ''}`;
}
