import { isDeepStrictEqual } from 'node:util';
import {
  type Clock,
  GridError,
  type GridNode,
  type JobAttempt,
  type JobEvent,
  notRepeatable,
  type Verdict,
} from '@rekindle/core';
import { type Fingerprint, sizeOf, unseal, unsealThrown } from '@rekindle/protocol';
import type { JournalledRun } from '../origin/run-plan.js';
import { type FoldState, hasSameFields, restoreFoldState } from './fold-state.js';
import type { BatchRecord, JournalRecord, OutcomeColumns, SnapshotRecord, SplitMark } from './records.js';

/** The records to replay: from the very start if it is still there, or else from the oldest snapshot. */
function replayable(history: readonly JournalRecord[]): { records: readonly JournalRecord[]; whole: boolean } {
  const gap = history.findLastIndex(({ serial }, at) => serial !== (history[at - 1]?.serial ?? -1) + 1);
  if (gap < 0) return { records: history, whole: true };
  const snapshot = history.findIndex(({ type }, at) => at >= gap && type === 'snapshot');
  if (snapshot >= 0) return { records: history.slice(snapshot), whole: false };
  throw new GridError(
    'STORE_FORMAT',
    'Records are missing from the journal of this task. Submit it again under a new id.',
  );
}

/** The event that a row of a batch recorded. */
function eventAt({ nodes, attempts, causes, payloads, verdicts }: OutcomeColumns, at: number): JobEvent {
  const [cause, encoded, verdict = 'accept'] = [causes[at], payloads[at], verdicts[at]];
  if (verdict === 'drop') return { type: 'SKIP', recorded: 'skip' };
  if (verdict === 'give-up') return { type: 'GIVE_UP', error: unsealThrown(encoded) as GridError };
  const attempt = { number: attempts[at] as number, node: nodes[at] as GridNode };
  const recorded: Verdict = verdict;
  return cause
    ? { type: 'FAILURE', attempt, cause, error: unsealThrown(encoded), recorded }
    : { type: 'VALUE', attempt, value: unseal(encoded), encoded, bytes: sizeOf(encoded), recorded };
}

/** Sends a run the events in its journal, and checks that the task's code does again what it did before. */
export class Replay {
  readonly #run: JournalledRun;
  readonly #print: Pick<Fingerprint, 'digest'>;
  readonly #clock: Clock;

  /** `print` is fed the shared data and each argument as the run pulls it. */
  constructor(run: JournalledRun, print: Pick<Fingerprint, 'digest'>, clock: Clock) {
    this.#run = run;
    this.#print = print;
    this.#clock = clock;
  }

  async play(history: readonly JournalRecord[]): Promise<void> {
    const { records, whole } = replayable(history);
    for (const [at, record] of records.entries()) {
      if (record.type === 'batch') await this.#batch(record);
      if (record.type === 'snapshot') await this.#snapshot(record, whole ? 'start' : at > 0 ? 'snapshot' : undefined);
      if (this.#run.core.isOver) return;
    }
  }

  async #batch(record: BatchRecord): Promise<void> {
    await this.#splitUpTo(record, () => true);
    const { core } = this.#run;
    for (const [at, index] of record.indexes.entries()) core.job(index)?.send(eventAt(record, at));
  }

  /** If the records before it were replayed, the state that they rebuilt must agree with it. */
  async #snapshot(record: SnapshotRecord, rebuiltFrom: 'start' | 'snapshot' | undefined): Promise<void> {
    const { core, code } = this.#run;
    const unfinished = new Set(record.unfinished);
    await this.#splitUpTo(record, (index) => unfinished.has(index));
    const state = unseal(record.state) as FoldState;
    if (rebuiltFrom && !isDeepStrictEqual(core.reducer.snapshot().accumulator, state.tally.accumulator)) {
      this.#differs('fold() built a different accumulator from the same values');
    }
    // From the start, a field may differ harmlessly, as the time of construction would.
    if (rebuiltFrom === 'snapshot' && !hasSameFields(code.instance, state)) {
      this.#differs('result() or fold() left different values in its fields');
    }
    restoreFoldState(core.reducer, code.instance, state);
    if (rebuiltFrom) return;
    for (const [index, failures] of unseal(record.histories) as Map<number, JobAttempt[]>) {
      for (const { attempt: number, node, cause, error } of failures) {
        core.job(index)?.send({ type: 'FAILURE', attempt: { number, node }, cause, error, recorded: 'unjudged' });
      }
    }
  }

  async #splitUpTo(mark: SplitMark, isUnfinished: (index: number) => boolean): Promise<void> {
    const { core, code, feed } = this.#run;
    // The owner got no further than waiting for a node.
    if (mark.pulled === 0 && !mark.splitEnded && !mark.mapNodes) return;
    if (!feed.isOpen) feed.open(code.jobs(mark.mapNodes ?? []));
    await feed.pullUpTo(mark.pulled + Number(mark.splitEnded), isUnfinished, this.#clock);
    core.moves.restore(mark.moves);
    if (core.created !== mark.pulled) {
      this.#differs(`${code.source} yielded ${core.created < mark.pulled ? 'fewer' : 'more'} jobs than before`);
    }
    if (this.#print.digest() !== mark.print) {
      this.#differs(
        `${code.source} yielded different jobs among its first ${mark.pulled}, or shared() gave different data`,
      );
    }
  }

  #differs(how: string): never {
    throw notRepeatable(this.#run.core.settings.name, how);
  }
}
