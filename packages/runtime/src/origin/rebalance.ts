import type { Member } from './member.js';

/**
 * A job can be left waiting behind a long one: another origin's, one that `map` placed, or one that
 * was expected to be tiny. This asks for such jobs back when some other node is idle.
 */
export function recallStuckJobs(members: readonly Member[]): void {
  const idle = members.filter((member) => member.hasIdleSlot);
  if (idle.length === 0) return;
  for (const member of members) {
    if (member.hasIdleSlot || member.report.waiting === 0) continue;
    const tickets = member.placements
      .values()
      .filter(({ chooser, job }) => chooser === 'balancer' && idle.some(({ node }) => job.standingOf(node) === 'live'))
      .map(({ ticket }) => ticket);
    if (tickets.length > 0) member.send({ type: 'recall', tickets });
  }
}
