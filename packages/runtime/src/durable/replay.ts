import { isDeepStrictEqual } from 'node:util';
import { GridError, type GridNode, type JobAttempt, type JobResult, userCodeError } from '@rekindle/core';
import { type Fingerprint, sizeOf, unseal, unsealThrown } from '@rekindle/protocol';
import type { Job } from '../origin/job.js';
import { failureOf } from '../origin/job-effects.js';
import type { TaskRun } from '../origin/task-run.js';
import { type FoldState, hasSameFields, restoreFoldState } from './fold-state.js';
import type { BatchRecord, JournalRecord, SnapshotRecord, SplitMark } from './records.js';

/** Between these, a replay of millions of jobs lets heartbeats and cancels through. */
const PULLS_PER_TURN = 50_000;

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

/** Rebuilds a run from its journal, checking that the task's code does again what it did before. */
export async function replay(run: TaskRun, history: readonly JournalRecord[], print: Fingerprint): Promise<void> {
  const { records, whole } = replayable(history);
  const rerun = new Replay(run, print);
  for (const [at, record] of records.entries()) {
    if (record.type === 'batch') await rerun.batch(record);
    if (record.type === 'snapshot') await rerun.snapshot(record, whole ? 'start' : at > 0 ? 'snapshot' : undefined);
    if (run.isOver) return;
  }
  const complete = run.tally.finishedEarly || (run.feed.ended && rerun.unfinished.size === 0);
  if (run.neverMoves && run.rules.term > 1 && !complete) {
    throw new GridError(
      'FAILOVER_REFUSED',
      `The owner of task "${run.name}" left, and some of its jobs may have started. ` +
        `Its failover policy "${run.policy.name}" does not let them run again.`,
    );
  }
  for (const job of rerun.unfinished.values()) run.feed.admit(job);
}

class Replay {
  readonly unfinished = new Map<number, Job>();
  readonly #run: TaskRun;
  readonly #print: Fingerprint;

  constructor(run: TaskRun, print: Fingerprint) {
    this.#run = run;
    this.#print = print;
  }

  async batch(record: BatchRecord): Promise<void> {
    await this.#splitUpTo(record, () => true);
    for (let at = 0; at < record.indexes.length; at++) this.#outcome(record, at);
  }

  /** If the records before it were replayed, the state that they rebuilt must agree with it. */
  async snapshot(record: SnapshotRecord, rebuiltFrom: 'start' | 'snapshot' | undefined): Promise<void> {
    const { tally } = this.#run;
    const unfinished = new Set(record.unfinished);
    await this.#splitUpTo(record, (index) => unfinished.has(index));
    const state = unseal(record.state) as FoldState;
    if (rebuiltFrom && !isDeepStrictEqual(tally.state.accumulator, state.tally.accumulator)) {
      this.#differs('fold() built a different accumulator from the same values');
    }
    // From the start, a field may differ harmlessly, as the time of construction would.
    if (rebuiltFrom === 'snapshot' && !hasSameFields(tally, state)) {
      this.#differs('result() or fold() left different values in its fields');
    }
    restoreFoldState(tally, state);
    for (const [index, attempts] of unseal(record.histories) as Map<number, JobAttempt[]>) {
      const job = this.unfinished.get(index) as Job;
      job.attempts = [];
      for (const attempt of attempts) job.recordFailure(attempt);
    }
  }

  async #splitUpTo(mark: SplitMark, keeps: (index: number) => boolean): Promise<void> {
    const run = this.#run;
    const { feed } = run;
    // The owner got no further than waiting for a node.
    if (mark.pulled === 0 && !mark.splitEnded && !mark.mapNodes) return;
    const source = feed.source ?? feed.open(mark.mapNodes ?? []);
    const take = (item: unknown): void => {
      const index = feed.created++;
      this.#print.add(feed.argOf(item));
      if (keeps(index)) this.unfinished.set(index, feed.jobFor(item, index));
    };
    try {
      while (!source.closed && feed.created < mark.pulled + Number(mark.splitEnded)) {
        if (source.isSync) source.pullSync(take);
        else await source.pull(take);
        if ((feed.created + 1) % PULLS_PER_TURN === 0)
          await new Promise<void>((resume) => run.world.clock.defer(resume));
      }
    } catch (error) {
      throw userCodeError(feed.where, error);
    }
    run.moves.count = mark.moves;
    if (feed.created !== mark.pulled) {
      this.#differs(`${feed.where} yielded ${feed.created < mark.pulled ? 'fewer' : 'more'} jobs than before`);
    }
    if (this.#print.digest() !== mark.print) {
      this.#differs(
        `${feed.where} yielded different jobs among its first ${mark.pulled}, or shared() gave different data`,
      );
    }
  }

  #outcome({ indexes, nodes, attempts, causes, payloads, verdicts }: BatchRecord, at: number): void {
    const { tally } = this.#run;
    const job = this.unfinished.get(indexes[at] as number) as Job;
    const { index } = job;
    const [node, attempt, cause, verdict = 'accept'] = [
      nodes[at] as GridNode,
      attempts[at] as number,
      causes[at],
      verdicts[at],
    ];
    const error = cause || verdict === 'give-up' ? unsealThrown(payloads[at]) : undefined;
    const value = error ? undefined : unseal(payloads[at]);

    if (verdict !== 'give-up' && (tally.judges || cause)) {
      const again = tally.judge({ index, arg: job.arg, node, attempt, value, error, cause } as JobResult);
      if (again !== verdict) this.#differs(`result() judged attempt ${attempt} of job ${index} differently`);
    }
    if (verdict === 'failover' || verdict === 'fail') {
      job.recordFailure({ attempt, node, cause: cause ?? 'bad-result', error });
      return;
    }
    this.unfinished.delete(index);
    if (error || verdict === 'skip')
      tally.drop(index, error && verdict === 'give-up' ? failureOf(job, error) : undefined);
    else tally.accept(index, value, sizeOf(payloads[at]));
  }

  #differs(how: string): never {
    throw new GridError(
      'NOT_REPEATABLE',
      `Task "${this.#run.name}" cannot go on after losing its owner: on replay, ${how}. ` +
        'In a durable task, split, shared, result and fold must be repeatable: pass times and seeds in the input, ' +
        'and keep state in the accumulator or in fields.',
    );
  }
}
