import {
  type FailureEvent,
  GridError,
  type GridNode,
  type TaskProgress,
  type ValueEvent,
  type Verdict,
} from '@rekindle/core';
import { type Sealed, sealThrown, totalSizeOf } from '@rekindle/protocol';
import type { Roster } from '../membership/roster.js';
import type { Ticket } from '../membership/tickets.js';
import { DEFAULT_WINDOW } from '../origin/feed.js';
import type { JobSupply } from '../origin/job-source.js';
import type { JournalledRun, RunJournal } from '../origin/run-plan.js';
import type { Peer } from '../peer/peer.js';
import type { History } from './claim.js';
import { subtasksIn } from './ending.js';
import { Holders } from './holders.js';
import { JobList, toColumns } from './job-list.js';
import { type JournalLog, JournalWriter, type WriterListener } from './journal-writer.js';
import { OpenSubtasks } from './open-subtasks.js';
import type { JournalRecord, RunMark, SpecRecord, SubtaskRecord } from './records.js';
import { createJobsUpTo, Replay } from './replay.js';
import { Rows } from './rows.js';
import { Snapshots } from './snapshots.js';
import type { StoredTask } from './stored-task.js';
import { takeOver } from './takeover.js';
import { captureFields } from './task-state.js';

export interface JournalListener extends Omit<WriterListener, 'idle'> {
  /** The journal now holds this much of the run. */
  stored(progress: TaskProgress): void;
  /** The run has taken stock, so its state may have changed. */
  reviewed(): void;
  subtaskStarted(subtask: SubtaskRecord): void;
  /** Nodes have answered a takeover. They keep nothing if the owner before has stored the task's end meanwhile. */
  lookForEnd(): Promise<void>;
  forgotten(): void;
}

export interface JournalParts {
  readonly peer: Pick<Peer, 'world' | 'atTurnEnd'>;
  readonly roster: Pick<Roster, 'find' | 'get'>;
  readonly stored: Pick<StoredTask, 'id' | 'readHandovers'>;
  readonly log: JournalLog;
  readonly spec: Pick<SpecRecord, 'submission' | 'options'>;
  /** Ends with this owner's claim. */
  readonly history: History;
  readonly listener: JournalListener;
}

/** Records a durable run: one batch at a time, each with all that came in during the last. */
export class Journal implements RunJournal {
  readonly submission: string;
  backlog = 0;
  backlogBytes = 0;
  handedOver = false;
  usesCheckpoints: boolean;

  readonly #parts: Omit<JournalParts, 'history'>;
  readonly #writer: JournalWriter;
  readonly #list: JobList;
  readonly #snapshots: Snapshots;
  readonly #subtasks: OpenSubtasks;
  readonly #holders: Holders;
  #history: readonly JournalRecord[];
  /** Set once the replay is over. */
  #run: JournalledRun | undefined;
  #shared: Sealed;
  #mustNotRepeat = false;

  /* What the next batch holds, and what waits for it. */
  #rows = new Rows();
  #sends: (() => void)[] = [];
  #reported: Ticket[] = [];
  #hasOtherNews = false;
  #isFlushDue = false;

  /* What earlier batches hold. */
  #jobsStored = 0;
  #written = { shared: false, mapNodes: false, splitEnded: false };

  constructor({ history, ...parts }: JournalParts) {
    const { peer, log, spec, listener } = parts;
    this.#parts = parts;
    this.submission = spec.submission;
    this.#history = history.map(({ record }) => record);
    const last = this.#history.findLast((record) => 'pulled' in record);
    this.#holders = new Holders(parts.roster, last?.holders);
    // Format 1 does not say.
    this.usesCheckpoints = last ? (last.usesCheckpoints ?? true) : false;
    this.#subtasks = new OpenSubtasks(subtasksIn(this.#history));
    this.#writer = new JournalWriter(log, this.#history.at(-1) as JournalRecord, {
      fenced: () => listener.fenced(),
      failed: (error) => listener.failed(error),
      idle: () => this.#run?.changed(),
    });
    this.#snapshots = new Snapshots(this.#writer, history, peer.world.log);
    this.#list = new JobList(spec.options.window ?? DEFAULT_WINDOW, peer.world.clock, {
      pulled: () => this.#pulled(),
      failed: (error) => this.#run?.core.fail(error),
    });
  }

  get term(): number {
    return this.#writer.owner.term;
  }

  /** Resolves, once all that is being written is stored, to whether this was the owner for all of it. */
  get settled(): Promise<boolean> {
    return this.#writer.settled;
  }

  /** A node stores outcomes when it leaves. */
  get mayHaveHandovers(): boolean {
    return this.term > 1 || this.#holders.haveLeft;
  }

  /** The subtasks that may still be running. */
  get openSubtasks(): SubtaskRecord[] {
    return this.#subtasks.all();
  }

  async resume(run: JournalledRun): Promise<void> {
    const { core, dispatcher, feed } = run;
    const { roster, stored, listener } = this.#parts;
    const list = this.#list;
    const history = this.#history;
    this.#history = [];
    this.#mustNotRepeat = !run.rules.repeatable;
    const { shared, isSharedStored, isSelfContained, starts } = await new Replay(run, list, history).play();
    if (core.isOver) return;
    if (list.ended) core.endSplit();
    this.#refuseUnrecordedStarts(run, history);
    this.#run = run;
    this.#shared = shared;
    this.#jobsStored = history.findLast((record) => 'pulled' in record)?.pulled ?? 0;
    this.#written = { shared: isSharedStored, mapNodes: false, splitEnded: isSelfContained };
    if (isSelfContained) this.#snapshots.includeJobs();
    if (shared !== undefined) dispatcher.share(shared);
    if (list.isOpen) feed.open(list);
    if (this.term > 1) {
      listener.stored(core.progress);
      await takeOver({
        ...{
          run,
          roster,
          starts,
          submission: this.submission,
          claim: this.#writer.owner,
          holders: this.#holders.all(),
        },
        readHandovers: async () => (await Promise.all([stored.readHandovers(), listener.lookForEnd()]))[0],
        createJob: (index) => createJobsUpTo(run, list, index + 1),
        returned: ({ index }) => this.#add(index, 'return'),
      });
    }
    list.readAhead();
  }

  listJobs(nodes: readonly GridNode[]): JobSupply {
    const { code } = this.#run as JournalledRun;
    this.#list.open((filter) => code.jobs(nodes, filter), code.maps ? nodes : undefined);
    this.#list.readAhead();
    return this.#list;
  }

  recordOutcome(index: number, event: ValueEvent | FailureEvent, verdict: Verdict): void {
    const { node, number } = event.attempt;
    if (event.type === 'FAILURE') {
      if (!event.thief) this.#add(index, verdict, node, number, sealThrown(event.error), event.cause);
      return;
    }
    this.#add(index, verdict, node, number, event.encoded);
    if (verdict === 'accept') this.#subtasks.jobSucceeded(index);
  }

  recordDrop(index: number, error?: GridError): void {
    this.#add(index, error ? 'give-up' : 'drop', undefined, 0, error && sealThrown(error));
  }

  isReadyFor({ index, node }: Ticket): boolean {
    return !this.#mustNotRepeat && index < this.#jobsStored && this.#holders.isStored(node.id);
  }

  prepareFor({ index, node, number }: Ticket, send: () => void): void {
    this.#holders.add(node.id);
    if (this.#mustNotRepeat) this.#add(index, 'start', node, number);
    this.#sends.push(send);
    this.#flushSoon();
  }

  reported(attempt: Ticket, wasReturned: boolean): void {
    if (wasReturned && this.#mustNotRepeat) this.#add(attempt.index, 'return');
    this.#reported.push(attempt);
  }

  recordSubtask(subtask: SubtaskRecord): Promise<boolean> {
    this.#subtasks.add(subtask);
    this.#parts.listener.subtaskStarted(subtask);
    return this.confirmOwnership();
  }

  flush(): void {
    this.#parts.listener.reviewed();
    this.#flushSoon();
  }

  confirmOwnership(): Promise<boolean> {
    if (this.#hasNews) this.#writeBatch();
    else this.#writer.check();
    return this.#writer.settled;
  }

  confirmCheckpoint(): Promise<boolean> {
    this.#hasOtherNews ||= !this.usesCheckpoints;
    this.usesCheckpoints = true;
    return this.confirmOwnership();
  }

  /** The task's end is stored, so nodes need keep nothing more. */
  taskEnded(): void {
    for (const attempt of this.#reported.splice(0)) attempt.journalled();
  }

  forgotten(): void {
    this.#parts.listener.forgotten();
  }

  /** Has the nodes keep the run's attempts for the next owner. Call it before the run is stopped, which would cancel them. */
  handOver(): void {
    const { roster, stored } = this.#parts;
    this.handedOver = true;
    this.#sends = [];
    for (const nodeId of this.#holders.all())
      roster.get(nodeId)?.send({ type: 'leave-task', task: stored.id, submission: this.submission });
  }

  /** Stores what is pending, and lets any node claim the task. */
  release(): Promise<boolean> {
    if (this.#hasNews) this.#writeBatch();
    this.#run = undefined;
    this.#writer.write({ type: 'release' });
    return this.#writer.settled;
  }

  get #hasNews(): boolean {
    if (!this.#run) return false;
    const list = this.#list;
    const hasListed = list.hasUnstored || (list.splitEnded && !this.#written.splitEnded);
    return this.#rows.size + this.#sends.length > 0 || this.#subtasks.hasUnstored || hasListed || this.#hasOtherNews;
  }

  #add(...row: Parameters<Rows['add']>): void {
    const rows = this.#rows;
    const { bytes } = rows;
    rows.add(...row);
    this.backlogBytes += rows.bytes - bytes;
    this.backlog++;
  }

  #pulled(): void {
    this.#run?.core.expect(this.#list.length);
    this.#snapshotIfDue();
    this.#run?.changed();
  }

  /** At the end of the turn, so that one batch holds both the jobs just listed and the nodes that they go to. */
  #flushSoon(): void {
    if (this.#isFlushDue || this.#writer.isBusy) return;
    this.#isFlushDue = true;
    this.#parts.peer.atTurnEnd(() => {
      this.#isFlushDue = false;
      // Once the jobs are over, the task's end may make their outcomes needless.
      if (this.#writer.isBusy || this.#run?.core.isOver) return;
      this.#snapshotIfDue();
      if (this.#hasNews) this.#writeBatch();
      else for (const attempt of this.#reported.splice(0)) attempt.journalled();
    });
  }

  #mark(run: JournalledRun, withMapNodes: boolean): RunMark {
    const { pulled, splitEnded, print, mapNodes } = this.#list;
    // While a takeover is under way, a node may be unknown only because it has yet to announce itself.
    if (run.core.hasStarted) this.#holders.removeDeparted();
    return {
      pulled,
      splitEnded,
      // Nothing is compared with it once no owner needs `split`.
      print: this.#snapshots.includesJobs ? '' : print.digest(),
      mapNodes: withMapNodes ? mapNodes : undefined,
      moves: run.core.moves.count,
      holders: this.#holders.all(),
      usesCheckpoints: this.usesCheckpoints,
    };
  }

  #writeBatch(): void {
    const run = this.#run as JournalledRun;
    const { progress, reducer } = run.core;
    const list = this.#list;
    const [rows, sends, reported] = [this.#rows, this.#sends, this.#reported];
    [this.#rows, this.#sends, this.#reported] = [new Rows(), [], []];
    const hasListedAll = list.isListing && list.splitEnded && !this.#written.splitEnded;
    // The values folded so far saw the fields as `split` was still changing them, so only a snapshot will do.
    const needsSnapshot = hasListedAll && run.code.folds && progress.completed + progress.dropped > 0;
    const fields = hasListedAll && !needsSnapshot ? captureFields(run.code, reducer.snapshot().accumulator) : undefined;
    const jobs = list.hasUnstored ? toColumns(list.takeUnstored()) : undefined;
    const shared = this.#written.shared || !list.isListing ? undefined : { data: this.#shared };
    this.#snapshots.count(rows.bytes + totalSizeOf(jobs?.args ?? []));
    if (fields !== undefined) this.#snapshots.includeJobs();
    const mark = this.#mark(run, !this.#written.mapNodes);
    this.#written = { shared: true, mapNodes: list.mapNodes !== undefined, splitEnded: list.splitEnded };
    this.#hasOtherNews = false;
    const news = { jobs, shared, fields, subtasks: this.#subtasks.takeUnstored() };
    this.#writer.write({ type: 'batch', ...mark, ...news, ...rows.columns }, () => {
      this.backlog -= rows.size;
      this.backlogBytes -= rows.bytes;
      this.#jobsStored = mark.pulled;
      this.#holders.stored(mark.holders ?? []);
      if (!this.handedOver) for (const send of sends) send();
      for (const attempt of reported) attempt.journalled();
      this.#parts.listener.stored(progress);
    });
    if (needsSnapshot) this.#snapshot(run, true);
  }

  /** Only while `split` stands still, since it may change the fields. While jobs are being listed, batches hold them. */
  #snapshotIfDue(): void {
    const run = this.#run;
    const list = this.#list;
    if (!run?.code.folds || !this.#snapshots.isDue || list.isBusy || (list.isListing && !list.splitEnded)) return;
    if (this.#hasNews) this.#writeBatch();
    if (this.#snapshots.isDue) this.#snapshot(run, false);
  }

  #snapshot(run: JournalledRun, startsList: boolean): void {
    if (!run.core.hasStarted || run.core.isOver) return;
    const mark = { ...this.#mark(run, true), subtasks: this.openSubtasks };
    this.#snapshots.write(run, mark, { ready: this.#list.ready(), shared: this.#shared, startsList });
  }

  /** Format 1 has no `start` rows, so any unfinished job may have started. */
  #refuseUnrecordedStarts({ core }: JournalledRun, history: readonly JournalRecord[]): void {
    const since = history.findLastIndex(({ type }) => type === 'retry') + 1;
    const hadOldOwner = history.slice(since).some(({ owner }) => owner.retries === undefined);
    if (!this.#mustNotRepeat || !hadOldOwner || core.isComplete) return;
    const { name, policy } = core.settings;
    throw new GridError(
      'FAILOVER_REFUSED',
      `The owner of task "${name}" left, and some of its jobs may have started. ` +
        `Its failover policy "${policy.name}" does not let them run again. Retry the task if they may.`,
    );
  }
}
