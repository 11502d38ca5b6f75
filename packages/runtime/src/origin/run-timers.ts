import type { Attempt, Clock, Run } from '@rekindle/core';
import { Alarm } from '../support/waiting.js';

const CHECKS_PER_WAIT = 4;

/** Sends `TIMEOUT` at the task's deadline. Returns what stops that. */
export function limitTime(clock: Clock, { task }: Pick<Run, 'task'>, ms: number, elapsed: number): () => void {
  const timer = clock.setTimeout(() => task.send({ type: 'TIMEOUT', ms }), Math.max(0, ms - elapsed));
  return () => clock.clearTimeout(timer);
}

/** Sends `OVERDUE` to each job that has been on its node for `ms`, and again at each later look. Returns what stops that. */
export function watchForOverdueJobs(clock: Clock, run: Pick<Run, 'jobs'>, ms: number): () => void {
  const alarm = new Alarm(clock);
  // Counting looks spares every attempt a reading of the clock.
  const looks = new WeakMap<Attempt, number>();
  const look = (): void => {
    alarm.set(ms / CHECKS_PER_WAIT, look);
    for (const job of run.jobs()) {
      const attempt = job.underWay.current;
      if (!attempt) continue;
      const seen = looks.get(attempt) ?? 0;
      looks.set(attempt, seen + 1);
      if (seen >= CHECKS_PER_WAIT) job.send({ type: 'OVERDUE' });
    }
  };
  look();
  return () => alarm.clear();
}
