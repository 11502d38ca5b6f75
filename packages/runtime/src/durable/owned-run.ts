import { GridError, type TaskProgress, userCodeError } from '@rekindle/core';
import { type OpenState, seal, sealThrown, unseal } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import { NEVER } from '../origin/spi-registry.js';
import type { TaskKind } from '../origin/task-kind.js';
import type { EventSink } from '../origin/task-outlet.js';
import type { TaskRun } from '../origin/task-run.js';
import { type History, ownersAfter } from './claim.js';
import type { Draft } from './draft.js';
import { endRecordOf, NO_PROGRESS } from './ending.js';
import { Journal } from './journal.js';
import type { WriterListener } from './journal-writer.js';
import type { EndRecord, Outcome, SpecRecord, StatusRecord } from './records.js';
import { StatusWriter } from './status-writer.js';
import type { StoredTask } from './stored-task.js';

export interface OwnedTask {
  readonly stored: StoredTask;
  /** With its input. */
  readonly spec: SpecRecord;
  readonly kind: TaskKind;
  readonly draft?: Draft | undefined;
  /** Hears its jobs' events. */
  readonly events: EventSink;
}

export interface OwnedRunListener extends Omit<WriterListener, 'idle'> {
  progressed(state: OpenState, progress: TaskProgress, retries: number): void;
  /** The run has an output or an error, and was not merely stopped. */
  ended(): void;
  lookForEnd(): Promise<void>;
  forgotten(): void;
}

/** A durable task's run under one owner, with the journal and the status that record it. */
export class OwnedRun {
  readonly journal: Journal;
  run: TaskRun | undefined;
  readonly #origin: Origin;
  readonly #task: OwnedTask;
  readonly #listener: OwnedRunListener;
  readonly #status: StatusWriter;
  #outcome: Outcome = {};

  /** `previous` is the status that the owner before left. */
  constructor(
    origin: Origin,
    task: OwnedTask,
    history: History,
    previous: StatusRecord | undefined,
    listener: OwnedRunListener,
  ) {
    const { stored, spec, kind, draft } = task;
    const { term, retries = 0 } = (history.at(-1) as History[number]).record.owner;
    const { version } = kind.definition;
    this.#origin = origin;
    this.#task = task;
    this.#listener = listener;
    const write = async (record: StatusRecord) => ((await draft?.file()) ?? true) && stored.writeStatus(record);
    this.#status = new StatusWriter(origin.peer, stored.id, write, {
      term,
      retries,
      retriedAt: previous?.retriedAt,
      state: 'starting',
      waitsFor: undefined,
      progress: previous?.progress ?? NO_PROGRESS,
      failures: previous?.failures,
      subtasks: previous?.subtasks ?? [],
      version: version === spec.version ? undefined : { version },
      owners: ownersAfter(history, previous?.owners, origin.name, origin.world.clock.now()),
    });
    this.journal = new Journal({
      peer: origin.peer,
      roster: origin.roster,
      stored,
      log: draft ?? stored.journal,
      spec,
      history,
      listener: {
        stored: (progress) => {
          this.#status.listFailures(this.run?.failures ?? []);
          this.#publish({ progress });
        },
        reviewed: () => this.#publishState(),
        subtaskStarted: (subtask) => this.#status.listSubtask(subtask),
        lookForEnd: listener.lookForEnd,
        forgotten: listener.forgotten,
        fenced: listener.fenced,
        failed: listener.failed,
      },
    });
  }

  /** `elapsed` is how much of the task's `timeout` has passed. */
  start(elapsed: number): void {
    const { stored, spec, kind, events } = this.#task;
    const { failover } = kind.spis;
    // Format 1 does not name the policy, and this process's default may be another.
    const policy = spec.neverMoves && !spec.spis && !failover.spi.traits?.neverMoves ? NEVER : failover;
    const { retries, owners = [] } = this.#status.current;
    const ended = (outcome: Outcome): void => {
      this.#outcome = outcome;
      if (!this.journal.handedOver) this.#listener.ended();
    };
    const failed = (error: unknown): void =>
      ended({
        error: sealThrown(userCodeError(`Task "${spec.name}"`, error)),
        failures: this.#status.current.failures,
      });
    try {
      const plan = { id: stored.id, kind, input: unseal(spec.input), options: spec.options, policy, events, elapsed };
      const lineage = { parent: spec.parent?.taskId, retries, owners };
      const run = this.#origin.start({ journal: this.journal, startedAt: spec.submittedAt, lineage, ...plan }, true);
      this.run = run;
      run.outlet.result
        .then((output) => ({
          output: seal(output, 'output'),
          failures: run.failures.length > 0 ? seal(run.failures, 'failures') : undefined,
        }))
        .then(ended, failed);
    } catch (error) {
      failed(error);
    }
  }

  /** Stores what a retry would need, and gives the task's end. `undefined` if this is no longer the owner. */
  async conclude(): Promise<EndRecord | undefined> {
    const { spec, draft } = this.#task;
    const outcome = this.#outcome;
    const keepsWork = outcome.error !== undefined || outcome.failures !== undefined;
    // An owner that has been replaced may have failed for that very reason, which must not end the new owner's run.
    if (keepsWork && !(await this.journal.confirmOwnership())) return undefined;
    if (keepsWork) await draft?.file();
    // An output makes the last outcomes needless, but what is being written must not come after the removal.
    if (!(await this.journal.settled)) return undefined;
    await this.#status.close();
    const { retries, subtasks, progress: journalled } = this.#status.current;
    const progress = outcome.error === undefined ? (this.run as TaskRun).progress : journalled;
    const endedAt = this.#origin.world.clock.now();
    return endRecordOf(spec, { progress, retries, subtasks, keepsWork, endedAt, ...outcome });
  }

  /** Stores what is pending, and lets any node claim the task. Says whether that was stored. */
  async release(): Promise<boolean> {
    this.journal.handOver();
    const released = this.journal.release();
    this.#stopRun();
    const isReleased = await released;
    await this.#status.close(isReleased ? { state: 'starting', waitsFor: undefined } : undefined);
    return isReleased;
  }

  /** Leaves the attempts to the next owner, and resolves once it writes no more. */
  abandon(): Promise<void> {
    if (!this.journal.handedOver) this.journal.handOver();
    this.#stopRun();
    return this.#status.close();
  }

  #stopRun(): void {
    const message = `Task "${this.#task.spec.name}" is no longer run by this process.`;
    if (this.run && !this.run.core.task.hasEnded) this.run.core.fail(new GridError('RESULTS_UNAVAILABLE', message));
  }

  #publishState(): void {
    const { current } = this.#status;
    const state = this.run?.core.task.state as OpenState;
    const waitsFor = state === 'waitingForNodes' ? this.run?.waitsFor : undefined;
    if (state !== current.state || waitsFor !== current.waitsFor) this.#publish({ state, waitsFor });
  }

  #publish(change: Parameters<StatusWriter['update']>[0]): void {
    this.#status.update(change);
    const { state, progress, retries } = this.#status.current;
    this.#listener.progressed(state, progress, retries);
  }
}
