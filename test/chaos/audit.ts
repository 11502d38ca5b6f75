import type { GridEvent } from 'rekindle';
import { newTrail } from '../support/trail.js';
import { CULPRIT_INDEX } from './culprit-tasks.js';
import { Incidents } from './incidents.js';
import type { Ledger } from './ledger.js';
import { type Report, restartsOfJournalled, restartsOnLiveNodes } from './restarts.js';
import type { Lot } from './tasks.js';

/** Halving takes this often to find a culprit among the most tiny jobs that an executor is ever sent. */
const MOST_INTERRUPTIONS = 16;

/** Enters in the ledger the work that started again, or was charged, with no fault to explain it. */
export class Audit {
  readonly trail = newTrail((remove) => process.on('exit', remove));
  readonly incidents = new Incidents();
  readonly #ledger: Ledger;
  readonly #interruptions = new Map<string, number>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** For durable tasks that have ended. */
  checkStarts(lots: readonly Lot[], reports: readonly Report[] = []): void {
    const { trail, incidents } = this;
    const starts = trail
      .marks()
      .filter(({ data }) => lots.some(({ first, count }) => data >= first && data < first + count));
    const needless = restartsOnLiveNodes(starts, incidents, new Set(trail.marks('harm').map(({ pid }) => pid)));
    const redone = restartsOfJournalled(starts, reports, incidents);
    this.#ledger.needlessStarts += needless.length + redone;
    if (needless[0])
      console.error(
        'A job started again:',
        starts.filter(({ data }) => data === needless[0]?.data),
      );
    if (redone > 0) console.error(`${redone} journalled jobs from ${lots[0]?.first} started again.`);
  }

  attemptFailed(failure: Extract<GridEvent, { type: 'job.failed' }>): void {
    const { taskId, taskName, index, cause, node } = failure;
    const isCulprit = taskName === 'Crowd' && index === CULPRIT_INDEX;
    if (isCulprit || this.incidents.touched(node.name, Date.now())) return;
    const job = `${taskId}/${index}`;
    if (cause === 'interrupted') this.#interruptions.set(job, (this.#interruptions.get(job) ?? 0) + 1);
    if (cause !== 'crashed' && cause !== 'timeout' && (this.#interruptions.get(job) ?? 0) <= MOST_INTERRUPTIONS) return;
    if (this.#ledger.wrongedJobs++ === 0) console.error('A job paid for another:', failure);
  }
}
