import { isDeepStrictEqual } from 'node:util';
import { GridError, isUnsendableValue, type JobAttempt, type JobEvent, notRepeatable } from '@rekindle/core';
import { type Sealed, seal, sizeOf, unseal } from '@rekindle/protocol';
import type { SealedJob } from '../origin/job-source.js';
import type { JournalledRun } from '../origin/run-plan.js';
import { fromColumns, type JobList } from './job-list.js';
import type { BatchRecord, JournalRecord, OpenStart, RunMark, SnapshotRecord } from './records.js';
import { attemptAt, eventAt } from './rows.js';
import { type Fields, hasFields, openFoldState, restoreFields } from './task-state.js';

/** What a replay leaves for the journal to go on from. */
export interface Replayed {
  readonly shared: Sealed;
  /** Whether the journal has the shared data. */
  readonly isSharedStored: boolean;
  /** Whether it has all jobs and the fields, so that no owner needs `split` again. */
  readonly isSelfContained: boolean;
  /** The attempts at jobs that must not run twice which may have started, and have no outcome. */
  readonly starts: readonly OpenStart[];
}

type Marked = JournalRecord & RunMark;

const isMarked = (record: JournalRecord): record is Marked => record.type === 'batch' || record.type === 'snapshot';

/** The records to replay: from the very start if it is still there, or else from the oldest snapshot. */
function replayable(history: readonly JournalRecord[]): readonly JournalRecord[] {
  // The first claim is not needed. It is taken for a stray if its owner stalls for long before it stores the spec.
  const gap = history.findLastIndex(({ serial }, at) =>
    at === 0 ? serial > 1 : serial - 1 !== history[at - 1]?.serial,
  );
  // What came before the first snapshot with a list cannot be replayed without `split`, and is about to be removed.
  const listed = history.findLastIndex((record) => record.type === 'snapshot' && record.list?.isFirst);
  if (gap < 0 || listed >= gap) return history.slice(Math.max(0, listed));
  const snapshot = history.findIndex(({ type }, at) => at >= gap && type === 'snapshot');
  if (snapshot >= 0) return history.slice(snapshot);
  throw new GridError(
    'STORE_FORMAT',
    'Records are missing from the journal of this task. Submit it again under a new id.',
  );
}

/** Sends a run the events in its journal, and checks that the task's code does again what it did before. */
export class Replay {
  readonly #run: JournalledRun;
  readonly #list: JobList;
  readonly #records: readonly JournalRecord[];
  readonly #starts = new Map<number, OpenStart>();
  /** Whether `split` runs again, and must give the same jobs in the same order. */
  #repeatsSplit = false;
  /** The verdicts in the records up to here stand unchecked, since the code or the fields have changed since. */
  #trustedUpTo: number;
  readonly #lastRetry: number;

  constructor(run: JournalledRun, list: JobList, history: readonly JournalRecord[]) {
    this.#run = run;
    this.#list = list;
    this.#records = replayable(history);
    this.#lastRetry = this.#records.findLastIndex(({ type }) => type === 'retry');
    this.#trustedUpTo = this.#lastRetry;
  }

  async play(): Promise<Replayed> {
    const { core } = this.#run;
    const opened = await this.#openJobs();
    core.retry(this.#records[0]?.owner.retries ?? 0);
    for (const [at, record] of this.#records.entries()) {
      if (core.isOver) break;
      if (record.type === 'batch') await this.#batch(record, at);
      else if (record.type === 'snapshot') await this.#snapshot(record, at);
      else if (record.type === 'retry') this.#retry((record.owner.retries ?? 0) + 1);
    }
    return { ...opened, starts: [...this.#starts.values()] };
  }

  /** Gives the list its jobs: those stored if that is all of them, and otherwise what `split` yields now. */
  async #openJobs(): Promise<Omit<Replayed, 'starts'>> {
    const { code } = this.#run;
    const list = this.#list;
    const [first] = this.#records;
    if (first?.type === 'snapshot' && first.list) {
      const { unfinished, created = 0, pulled } = first;
      list.load(
        fromColumns(first.list, (at) => unfinished[at] ?? created + at - unfinished.length),
        pulled,
      );
      return { shared: first.list.shared, isSharedStored: true, isSelfContained: true };
    }
    const batches = first?.type === 'snapshot' ? [] : this.#records.filter((record) => record.type === 'batch');
    const storedShared = batches[0]?.shared;
    const stored = batches.flatMap(({ jobs, pulled }) =>
      jobs ? fromColumns(jobs, (at) => pulled - jobs.args.length + at) : [],
    );
    const complete = batches.find(({ fields }) => fields !== undefined);
    if (complete) {
      list.load(stored, stored.length);
      restoreFields(code, unseal(complete.fields) as Fields);
      this.#trustedUpTo = Math.max(this.#trustedUpTo, this.#records.indexOf(complete));
      return { shared: storedShared?.data, isSharedStored: true, isSelfContained: true };
    }

    const marks = this.#records.filter(isMarked);
    const last = marks.at(-1);
    const wasListing = storedShared && last && !last.splitEnded && last.pulled === stored.length;
    const fresh = await code.shared();
    list.print.add(wasListing ? unseal(storedShared.data) : fresh);
    const mapNodes = marks.find((mark) => mark.mapNodes)?.mapNodes;
    // Without either, the last owner got no further than waiting for a node.
    if (last && (last.pulled > 0 || last.splitEnded || mapNodes)) {
      list.open((filter) => code.jobs(mapNodes ?? [], filter), mapNodes);
      this.#repeatsSplit = !wasListing;
      if (!wasListing) list.stopListing();
      else if (!(await list.continueAfter(stored)))
        this.#differs(`${code.source} no longer yields all of its first ${stored.length} jobs`);
    }
    const shared = wasListing ? storedShared.data : seal(fresh, 'shared');
    return { shared, isSharedStored: Boolean(wasListing) || this.#repeatsSplit, isSelfContained: false };
  }

  async #batch(record: BatchRecord, position: number): Promise<void> {
    const { core, code } = this.#run;
    await this.#reach(record, () => true);
    for (const [at, index] of record.indexes.entries()) {
      const kind = record.verdicts[at];
      this.#starts.delete(index);
      if (kind === 'start') this.#starts.set(index, { index, ...attemptAt(record, at) });
      if (kind === 'start' || kind === 'return' || core.isOver) continue;
      createJobsUpTo(this.#run, this.#list, index + 1);
      const event = eventAt(record, at, position <= this.#trustedUpTo);
      core.job(index)?.send(position < this.#lastRetry ? this.#withoutEndingTask(event) : event);
    }
    if (record.fields !== undefined) restoreFields(code, unseal(record.fields) as Fields);
  }

  /** A failure that ended the task, before a retry, now only leaves its job unfinished. */
  #withoutEndingTask(event: JobEvent): JobEvent {
    if (event.type !== 'FAILURE' || event.recorded !== 'fail') return event;
    const endedTask = !this.#run.core.settings.options.partialResults || isUnsendableValue(event.error);
    return endedTask ? { ...event, recorded: 'unjudged' } : event;
  }

  /** If the records before it were replayed, the state that they rebuilt must agree with it. */
  async #snapshot(record: SnapshotRecord, position: number): Promise<void> {
    const { core, code } = this.#run;
    const { created = record.pulled, starts = [] } = record;
    const unfinished = new Set(record.unfinished);
    await this.#reach(record, (index) => index >= created || unfinished.has(index));
    createJobsUpTo(this.#run, this.#list, created);
    const { reducer, fields } = openFoldState(record.state);
    const previous = this.#records.findLastIndex(({ type }, at) => at < position && type === 'snapshot');
    const isChecked = position > 0 && this.#lastRetry <= previous;
    if (isChecked && !isDeepStrictEqual(core.reducer.snapshot().accumulator, reducer.accumulator)) {
      this.#differs('fold() built a different accumulator from the same values');
    }
    // From the start, a field may differ harmlessly, as the time of construction would.
    if (isChecked && previous >= 0 && !hasFields(code, fields)) {
      this.#differs('result() or fold() left different values in its fields');
    }
    core.reducer.restore(reducer);
    restoreFields(code, fields);
    if (position > 0) return;
    for (const start of starts) this.#starts.set(start.index, start);
    for (const [index, failures] of unseal(record.histories) as Map<number, JobAttempt[]>)
      this.#refail(index, failures);
  }

  #retry(retries: number): void {
    const { core } = this.#run;
    for (const { index, arg, attempts } of core.reducer.reopen()) {
      const sealed = seal(arg, 'arg');
      core.reopenJob(index, sealed, sizeOf(sealed));
      this.#refail(index, attempts);
    }
    this.#starts.clear();
    core.retry(retries);
  }

  #refail(index: number, failures: readonly JobAttempt[]): void {
    for (const { attempt: number, node, cause, error } of failures) {
      this.#run.core
        .job(index)
        ?.send({ type: 'FAILURE', attempt: { number, node }, cause, error, recorded: 'unjudged' });
    }
  }

  async #reach(mark: RunMark, isNeeded: (index: number) => boolean): Promise<void> {
    const { core, code } = this.#run;
    const list = this.#list;
    core.moves.restore(mark.moves);
    if (!this.#repeatsSplit) return;
    await list.readUpTo(mark.pulled + Number(mark.splitEnded), isNeeded);
    if (list.pulled !== mark.pulled) {
      this.#differs(`${code.source} yielded ${list.pulled < mark.pulled ? 'fewer' : 'more'} jobs than before`);
    }
    if (list.print.digest() !== mark.print) {
      this.#differs(
        `${code.source} yielded different jobs among its first ${mark.pulled}, or shared() gave different data`,
      );
    }
  }

  #differs(how: string): never {
    throw notRepeatable(this.#run.core.settings.name, how);
  }
}

/** Makes the run's jobs up to `count`. One that the list does not have had finished by the last snapshot. */
export function createJobsUpTo(run: Pick<JournalledRun, 'core' | 'addJob'>, list: JobList, count: number): void {
  const { core } = run;
  while (core.created < Math.min(count, list.pulled)) {
    if (list.peek()?.index === core.created) run.addJob(list.takeReady() as SealedJob);
    else core.addFinishedJob();
  }
}
