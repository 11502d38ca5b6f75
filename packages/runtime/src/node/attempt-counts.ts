import type { Peer } from '../peer/peer.js';
import type { Dispatcher } from './dispatcher.js';
import type { HeldJobs } from './held-jobs.js';
import { interrupted } from './stop-orders.js';

/** Of `failureDetectionTimeout`, so that a dead origin's permits are free again within that. */
const SILENCE_TO_STOP = 0.7;

/**
 * Tells whoever asks how many attempts run here under a concurrency limit's permits from an origin whose lease has ended.
 * If that origin is silent and others wait, they are stopped: all but those that may not run twice, or have a next owner.
 */
export function answerAttemptCounts(
  peer: Peer,
  held: Pick<HeldJobs, 'all'>,
  dispatcher: Pick<Dispatcher, 'stop'>,
): void {
  peer.on('count-attempts', ({ key, holder, origin, task: taskId, isNeeded }, from) => {
    const jobs = held
      .all()
      .filter(({ task, askedOrigins }) => task.rules.limits?.concurrencyKey === key && askedOrigins?.includes(origin))
      .filter(({ task }) => taskId === undefined || task.id === taskId);
    peer.tell(from, { type: 'attempts-counted', key, holder, count: jobs.length });
    if (!isNeeded || peer.detector.silenceOf(origin) < SILENCE_TO_STOP * peer.world.timing.failureDetectionTimeout)
      return;
    dispatcher.stop(
      jobs.filter(({ task: { rules }, stop }) => rules.repeatable && rules.term === 0 && !stop),
      interrupted(`Its origin was out of reach, and others waited for the concurrencyLimit "${key}".`),
    );
  });
}
