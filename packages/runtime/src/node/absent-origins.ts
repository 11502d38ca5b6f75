import { ResourceSum } from '@rekindle/core';
import type { Dispatcher } from './dispatcher.js';
import type { HeldJobs } from './held-jobs.js';
import { type NodeJob, needsOf } from './node-job.js';
import type { Recipient } from './session.js';
import { interrupted } from './stop-orders.js';

/**
 * An origin that has lost its connection looks just like one that was killed. So its jobs go on until `orphanTimeout`,
 * but do not hold up another origin's jobs or a drain.
 * A running job that may not run twice is always kept, and so is any job of a durable task, which has a next owner.
 */
export function reclaimSlots(
  absent: readonly Recipient[],
  held: Pick<HeldJobs, 'all'>,
  dispatcher: Pick<Dispatcher, 'draining' | 'stop'>,
): void {
  if (absent.length === 0) return;
  const jobs = held.all();
  const waiting = jobs.filter(({ isWaiting, task }) => isWaiting && !absent.includes(task.session));
  if (waiting.length === 0 && !dispatcher.draining) return;
  const wanted = waiting.reduce((sum, job) => sum.add(needsOf(job)), new ResourceSum());
  const givesWay = (job: NodeJob): boolean => {
    const isInTheWay = dispatcher.draining || needsOf(job).units.some(([name]) => wanted.unitsOf(name) > 0);
    if (isInTheWay) wanted.add(needsOf(job), -1);
    return isInTheWay;
  };
  const theirs = jobs.filter(({ task }) => absent.includes(task.session) && task.rules.term === 0);
  const running = theirs.filter(({ isWaiting, task }) => !isWaiting && task.rules.repeatable);
  // Those that are being stopped already count, and then the latest, which have the least to lose.
  running.sort((a, b) => Number(!a.stop) - Number(!b.stop) || b.arrival - a.arrival);
  dispatcher.stop(
    [...theirs.filter(({ isWaiting }) => isWaiting), ...running.filter(givesWay).filter(({ stop }) => !stop)],
    interrupted('Its origin was out of reach, and its slot was needed.'),
  );
}
