import type { Member } from './member.js';

/**
 * Origins do not see each other's dispatches, so a job can land behind another origin's long one,
 * as it can behind one that `map` placed.
 * This asks for such jobs back when some other node is idle.
 */
export function recallJobsStuckBehindOthers(members: readonly Member[]): void {
  const idle = members.filter((member) => member.hasIdleSlot);
  if (idle.length === 0) return;
  for (const member of members) {
    if (!member.isCrowded || member.report.waiting === 0) continue;
    const tickets = member.placements
      .values()
      .filter(({ chooser, job }) => chooser === 'balancer' && idle.some(({ node }) => job.standingOf(node) === 'live'))
      .map(({ ticket }) => ticket);
    if (tickets.length > 0) member.send({ type: 'recall', tickets });
  }
}
