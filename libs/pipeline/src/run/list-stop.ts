/**
 * Thrown by a node that waits, to skip the rest of its own list, without failing the run. The list passes it on to
 * whatever ran the list, which ends it: so a loop round is left without a result.
 */
export class ListStop extends Error {
  override readonly name = 'ListStop';
  hasEndedList = false;
}
