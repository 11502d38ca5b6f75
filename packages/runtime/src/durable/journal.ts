import {
  type FailureEvent,
  GridError,
  type GridNode,
  type TaskProgress,
  type ValueEvent,
  type Verdict,
} from '@rekindle/core';
import {
  Fingerprint,
  type RecordLog,
  type Sealed,
  type StoredRecord,
  seal,
  sealThrown,
  sizeOf,
} from '@rekindle/protocol';
import type { JournalledRun, RunJournal } from '../origin/run-plan.js';
import type { Surroundings } from '../peer/surroundings.js';
import { ignore } from '../support/waiting.js';
import { captureFoldState } from './fold-state.js';
import type { ClaimRecord, JournalEntry, JournalRecord, OutcomeColumns, SplitMark } from './records.js';
import { Replay } from './replay.js';

/** A `fold` task is snapshotted once this much, or twice its last snapshot, has been journalled since. */
const BYTES_PER_SNAPSHOT = 256 * 1024;
/** Added for each record, since a new owner pays a round trip to read it. */
const RECORD_WEIGHT = 1024;

export interface JournalListener {
  stored(progress: TaskProgress): void;
  /** Another owner has claimed the task, or it has been ended. */
  fenced(): Promise<void>;
  broke(error: unknown): void;
}

const noOutcomes = (): OutcomeColumns => ({
  indexes: [],
  nodes: [],
  attempts: [],
  causes: [],
  payloads: [],
  verdicts: [],
});

/** Writes a durable run's outcomes: one append at a time, each with all that came in during the last. */
export class Journal implements RunJournal {
  readonly term: number;
  /** Outcomes that are not stored yet. */
  backlog = 0;
  backlogBytes = 0;
  /** The task goes on elsewhere, so how this run ends says nothing about it. */
  handedOver = false;

  readonly #log: RecordLog<JournalRecord>;
  readonly #owner: ClaimRecord;
  readonly #listener: JournalListener;
  readonly #world: Surroundings;
  readonly #print = new Fingerprint();
  #history: readonly JournalRecord[];
  #run: JournalledRun | undefined;
  #serial: number;
  #outcomes = noOutcomes();
  #outcomeBytes = 0;
  #mapNodes: readonly GridNode[] | undefined;
  #mapNodesStored = false;
  /** How many steps of `split` are stored. Its end counts as one. */
  #stepsStored = 0;
  /** Resolves to whether every append so far has succeeded. */
  #writes = Promise.resolve(true);
  #writesUnderWay = 0;
  #weightSinceSnapshot = 0;
  #snapshotDueAt = BYTES_PER_SNAPSHOT;
  #lastSnapshot: number | undefined;

  /** `history` ends with this owner's claim. */
  constructor(
    log: RecordLog<JournalRecord>,
    history: readonly StoredRecord<JournalRecord>[],
    listener: JournalListener,
    world: Surroundings,
  ) {
    this.#world = world;
    const { serial, owner } = (history.at(-1) as StoredRecord<JournalRecord>).record;
    this.#log = log;
    this.#history = history.map(({ record }) => record);
    this.#lastSnapshot = history.findLast(({ record }) => record.type === 'snapshot')?.revision;
    this.#serial = serial;
    this.#owner = owner;
    this.term = owner.term;
    this.#listener = listener;
  }

  /** Brings `run` to where the journal ends, and records it from there on. */
  async resume(run: JournalledRun): Promise<void> {
    const { core, code } = run;
    const history = this.#history;
    this.#history = [];
    const shared = await code.shared();
    if (core.isOver) return;
    if (shared !== undefined) run.share(seal(shared, 'shared'));
    this.#print.add(shared);
    await new Replay(run, this.#print, this.#world.clock).play(history);
    if (core.isOver) return;
    const { name, policy } = core.settings;
    if (policy.spi.traits?.neverMoves && this.term > 1 && !core.isComplete) {
      throw new GridError(
        'FAILOVER_REFUSED',
        `The owner of task "${name}" left, and some of its jobs may have started. ` +
          `Its failover policy "${policy.name}" does not let them run again.`,
      );
    }
    this.#run = run;
    this.#listener.stored(core.progress);
  }

  mappedOver(nodes: readonly GridNode[]): void {
    this.#mapNodes = nodes;
  }

  pulled(arg: unknown): void {
    this.#print.add(arg);
    this.#snapshotIfDue();
  }

  recordOutcome(index: number, event: ValueEvent | FailureEvent, verdict: Verdict): void {
    const { node, number } = event.attempt;
    if (event.type === 'VALUE') this.#add(index, node, number, undefined, event.encoded, verdict);
    else if (!event.thief) this.#add(index, node, number, event.cause, sealThrown(event.error), verdict);
  }

  recordDrop(index: number, error?: GridError): void {
    this.#add(index, undefined, 0, undefined, error && sealThrown(error), error ? 'give-up' : 'drop');
  }

  flush(): void {
    if (this.#writesUnderWay > 0) return;
    this.#snapshotIfDue();
    if (this.#outcomes.indexes.length > 0) this.#writeBatch();
  }

  /** Stores what is pending, and says whether this is still the owner. */
  confirmOwnership(): Promise<boolean> {
    const hasNews = this.#outcomes.indexes.length > 0 || this.#steps > this.#stepsStored;
    if (this.#run && hasNews) this.#writeBatch();
    // A read, so that a job which checkpoints for days does not grow the journal.
    else this.#inTurn(() => this.#log.isUpToDate());
    return this.#writes;
  }

  /** Stores what is pending, and lets any node take over without waiting. */
  release(): Promise<boolean> {
    if (this.#run) this.#writeBatch();
    this.#run = undefined;
    this.#write({ type: 'release' });
    return this.#writes;
  }

  #add(
    index: number,
    node: GridNode | undefined,
    attempt: number,
    cause: OutcomeColumns['causes'][number],
    payload: Sealed,
    verdict: OutcomeColumns['verdicts'][number],
  ): void {
    const columns = this.#outcomes;
    columns.indexes.push(index);
    columns.nodes.push(node);
    columns.attempts.push(attempt);
    columns.causes.push(cause);
    columns.payloads.push(payload);
    columns.verdicts.push(verdict === 'accept' ? undefined : verdict);
    this.#outcomeBytes += sizeOf(payload);
    this.backlogBytes += sizeOf(payload);
    this.backlog++;
  }

  get #steps(): number {
    return this.#run ? this.#run.core.created + Number(this.#run.core.splitEnded) : 0;
  }

  #mark(withMapNodes: boolean): SplitMark {
    const { created, splitEnded, moves } = (this.#run as JournalledRun).core;
    const mapNodes = withMapNodes ? this.#mapNodes : undefined;
    return {
      pulled: created,
      splitEnded,
      print: this.#print.digest(),
      mapNodes,
      moves: moves.count,
    };
  }

  #writeBatch(): void {
    const run = this.#run as JournalledRun;
    const { progress } = run.core;
    const outcomes = this.#outcomes;
    const bytes = this.#outcomeBytes;
    this.#outcomes = noOutcomes();
    this.#outcomeBytes = 0;
    this.#weightSinceSnapshot += bytes + RECORD_WEIGHT;
    this.#write({ type: 'batch', ...this.#mark(!this.#mapNodesStored), ...outcomes }, () => {
      this.backlog -= outcomes.indexes.length;
      this.backlogBytes -= bytes;
      this.#listener.stored(progress);
    });
    this.#stepsStored = this.#steps;
    this.#mapNodesStored = this.#mapNodes !== undefined;
  }

  /** Only while `split` stands still, since it may change the fields that a snapshot holds. */
  #snapshotIfDue(): void {
    const run = this.#run;
    if (this.#weightSinceSnapshot < this.#snapshotDueAt || !run?.code.folds || run.feed.isBusy) return;
    const state = captureFoldState(run.core.reducer.snapshot(), run.code.instance);
    if (state === undefined) {
      this.#snapshotDueAt = Number.POSITIVE_INFINITY;
      const { id: taskId, name: taskName } = run.core.settings;
      this.#world.log.warn(
        { taskId, taskName },
        'the journal will grow with the task; keep its accumulator and fields to plain, public data',
      );
      return;
    }
    this.#writeBatch();
    this.#weightSinceSnapshot = 0;
    this.#snapshotDueAt = Math.max(BYTES_PER_SNAPSHOT, 2 * sizeOf(state));
    const unfinished = run.core.jobs();
    const retried = unfinished.filter(({ attempts }) => attempts.length > 0);
    const histories = seal(new Map(retried.map(({ index, attempts }) => [index, attempts])), 'attempts');
    const snapshot = { ...this.#mark(true), state, unfinished: unfinished.map(({ index }) => index), histories };
    this.#write({ type: 'snapshot', ...snapshot }, async (revision) => {
      // The snapshot before stays, so that a new owner can replay one stretch and check it against this one.
      if (this.#lastSnapshot !== undefined) await this.#log.trim(this.#lastSnapshot);
      this.#lastSnapshot = revision;
    });
  }

  #write(entry: JournalEntry, stored?: (revision: number) => unknown): void {
    this.#inTurn(async () => {
      const revision = await this.#append(entry);
      if (revision !== undefined) await stored?.(revision);
      return revision !== undefined;
    });
  }

  /** Runs `step` after those before it, unless one of them found that this is no longer the owner. */
  #inTurn(step: () => Promise<boolean>): void {
    this.#writesUnderWay++;
    this.#writes = this.#writes.then(async (intact) => {
      try {
        const stillOwner = intact && (await step());
        if (intact && !stillOwner) await this.#listener.fenced();
        return stillOwner;
      } catch (error) {
        // Saying so keeps this from counting as an owner that died.
        await this.#append({ type: 'release' }).catch(ignore);
        this.#listener.broke(error);
        return false;
      } finally {
        this.#writesUnderWay--;
        this.#run?.changed();
      }
    });
  }

  async #append(entry: JournalEntry): Promise<number | undefined> {
    const revision = await this.#log.append({ ...entry, serial: this.#serial + 1, owner: this.#owner });
    this.#serial++;
    return revision;
  }
}
