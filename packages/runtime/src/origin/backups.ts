import { Alarm } from '../support/waiting.js';
import type { Job } from './job.js';
import type { Member, Placement } from './member.js';
import type { TaskRun } from './task-run.js';

const CHECKS_PER_WAIT = 4;

/** Starts a second copy of each job that has run for `backupAfter`, if a node is idle. Returns what stops it. */
export function backUpStragglers(run: TaskRun, backupAfter: number): () => void {
  const alarm = new Alarm(run.world.clock);
  const checksSeen = new WeakMap<Placement, number>();
  const backedUp = new WeakSet<Job>();
  const { maxConcurrentJobs = Number.POSITIVE_INFINITY } = run.options;

  const idleNodeFor = ({ member: busy, job }: Placement): Member | undefined =>
    run.kind.topology.members.find(
      (member) =>
        member !== busy &&
        member.hasIdleSlot &&
        run.kind.hasRoomOn(member) &&
        !job.attempts.some(({ node }) => node.id === member.node.id),
    );

  const check = (): void => {
    alarm.set(backupAfter / CHECKS_PER_WAIT, check);
    for (const job of run.jobs.values()) {
      const { placement } = job;
      if (!placement || backedUp.has(job)) continue;
      const checks = checksSeen.get(placement) ?? 0;
      checksSeen.set(placement, checks + 1);
      const member = checks >= CHECKS_PER_WAIT && run.underWay < maxConcurrentJobs ? idleNodeFor(placement) : undefined;
      if (!member) continue;
      backedUp.add(job);
      job.straggler = placement;
      job.attempt++;
      run.backupCopies++;
      run.placer.dispatch(job, member, 'policy');
    }
  };
  check();
  return () => alarm.clear();
}
