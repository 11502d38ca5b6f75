import { GridError, type TaskProgress } from '@rekindle/core';
import { seal, sealThrown, unseal } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import { NEVER } from '../origin/spi-registry.js';
import type { TaskKind } from '../origin/task-kind.js';
import type { TaskOutlet } from '../origin/task-outlet.js';
import type { TaskRun } from '../origin/task-run.js';
import { type Claim, claimsWithoutProgress } from './claim.js';
import { Journal } from './journal.js';
import type { Outcome, SpecRecord } from './records.js';

/** Stops a task whose `split` or `fold` kills its process from visiting every node for ever. */
const MOST_CLAIMS_WITHOUT_PROGRESS = 20;

/** What an owner needs of the handle that follows its task. */
interface OwnedTask {
  readonly outlet: TaskOutlet;
  journalled(progress: TaskProgress): void;
  check(): Promise<void>;
  conclude(outcome: Outcome): Promise<void>;
}

/** One owner's spell at a durable task, from its claim until it ends the task, releases it or is fenced. */
export class Ownership {
  readonly run: TaskRun;
  /** Resolves when this process is no longer the owner. */
  readonly over: Promise<void>;
  readonly #handle: OwnedTask;
  readonly #origin: Origin;
  readonly #journal: Journal;

  constructor(origin: Origin, handle: OwnedTask, kind: TaskKind, spec: SpecRecord, claim: Claim) {
    const { outlet } = handle;
    this.#handle = handle;
    this.#origin = origin;
    this.#journal = new Journal(
      claim.log,
      claim.history,
      {
        stored: (progress: TaskProgress) => handle.journalled(progress),
        fenced: () => this.#fenced(),
        // The task stays stored, and a node takes it up once the store is mended.
        broke: (error) => outlet.actor.fail(error),
      },
      origin.world,
    );
    const { failover } = kind.spis;
    this.run = origin.start(
      {
        id: outlet.id,
        kind,
        input: unseal(spec.input),
        options: spec.options,
        policy: spec.neverMoves && !failover.spi.traits?.neverMoves ? NEVER : failover,
        journal: this.#journal,
        events: {
          wants: (type) => type.startsWith('job.') && outlet.wants(type),
          emit: (event) => event.type.startsWith('job.') && outlet.emit(event),
        },
        startedAt: spec.submittedAt,
      },
      true,
    );
    this.over = this.#see().catch((error) => outlet.actor.fail(error));
    if (claimsWithoutProgress(claim) < MOST_CLAIMS_WITHOUT_PROGRESS) return;
    const message = `${MOST_CLAIMS_WITHOUT_PROGRESS} owners in a row died while running task "${spec.name}". Check whether its split, result or fold ends the process.`;
    this.run.core.fail(new GridError('TASK_FAILED', message));
  }

  /** Stops the run here, and says nothing of the task. */
  abandon(): void {
    this.#journal.handedOver = true;
    this.run.core.fail(
      new GridError('RESULTS_UNAVAILABLE', `Task "${this.run.core.settings.name}" is no longer run by this process.`),
    );
  }

  async release(): Promise<void> {
    if (this.run.core.task.hasEnded) return this.over;
    const released = this.#journal.release();
    this.abandon();
    await released;
    const { peer } = this.#origin;
    peer.notify(peer.world.subjects.adopters, { type: 'unowned', id: this.run.outlet.id });
  }

  /** The journal refuses a write both when the task has a new owner and when it has been ended. */
  async #fenced(): Promise<void> {
    await this.#handle.check();
    if (!this.#handle.outlet.actor.hasEnded)
      this.#origin.world.log.warn({ taskId: this.run.outlet.id }, 'another owner has taken the task; following it');
    this.abandon();
  }

  async #see(): Promise<void> {
    const { run } = this;
    const outcome: Outcome = await run.outlet.result
      .then((output) => ({ output: seal(output, 'output'), failures: seal(run.failures, 'failures') }))
      .catch((error) => ({ error: sealThrown(error) }));
    // An owner that was cut off may have failed for want of nodes, which must not end the new owner's run.
    if (this.#journal.handedOver || !(await this.#journal.confirmOwnership())) return;
    await this.#handle.conclude(outcome);
  }
}
