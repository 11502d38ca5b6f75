import { GridError, type TaskProgress } from '@rekindle/core';
import { seal, sealThrown, unseal } from '@rekindle/protocol';
import { NEVER } from '../origin/spi-registry.js';
import type { TaskKind } from '../origin/task-kind.js';
import type { TaskRun } from '../origin/task-run.js';
import { barrenClaims, type Claim } from './claim.js';
import type { DurableHandle, Outcome } from './durable-handle.js';
import { Journal } from './journal.js';
import type { SpecRecord } from './records.js';

/** Stops a task whose `split` or `fold` kills its process from visiting every node for ever. */
const MOST_BARREN_CLAIMS = 20;

/** One owner's spell at a durable task, from its claim until it ends the task, releases it or is fenced. */
export class Ownership {
  readonly run: TaskRun;
  /** Resolves when this process is no longer the owner. */
  readonly over: Promise<void>;
  readonly #handle: DurableHandle;
  readonly #journal: Journal;

  constructor(handle: DurableHandle, kind: TaskKind, spec: SpecRecord, claim: Claim) {
    this.#handle = handle;
    this.#journal = new Journal(claim.log, claim.history, {
      stored: (progress: TaskProgress) => handle.journalled(progress),
      fenced: () => this.#fenced(),
      // The task stays stored, and a node takes it up once the store is mended.
      broke: (error) => handle.fail(error),
    });
    const { failover } = kind.spis;
    this.run = handle.origin.start({
      id: handle.id,
      kind,
      input: unseal(spec.input),
      options: spec.options,
      policy: spec.neverMoves && !failover.spi.traits?.neverMoves ? NEVER : failover,
      journal: this.#journal,
      spokesman: handle,
      startedAt: spec.submittedAt,
    });
    this.over = this.#see().catch((error) => handle.fail(error));
    if (barrenClaims(claim) < MOST_BARREN_CLAIMS) return;
    const message = `${MOST_BARREN_CLAIMS} owners in a row died while running task "${spec.name}". Check whether its split, result or fold ends the process.`;
    this.run.fail(new GridError('TASK_FAILED', message));
  }

  /** Stops the run here, and says nothing of the task. */
  abandon(): void {
    this.#journal.handedOver = true;
    this.run.fail(new GridError('RESULTS_UNAVAILABLE', `Task "${this.run.name}" is no longer run by this process.`));
  }

  async release(): Promise<void> {
    if (this.run.hasEnded) return this.over;
    const released = this.#journal.release();
    this.abandon();
    await released;
    const { peer } = this.run.origin;
    peer.notify(peer.world.subjects.heirs, { type: 'unowned', id: this.run.id });
  }

  /** The journal refuses a write both when the task has a new owner and when it has been ended. */
  async #fenced(): Promise<void> {
    await this.#handle.check();
    if (!this.#handle.hasEnded) this.run.log.warn('another owner has taken the task; following it');
    this.abandon();
  }

  async #see(): Promise<void> {
    const { run } = this;
    const outcome: Outcome = await run.result
      .then((output) => ({ output: seal(output, 'output'), failures: seal(run.failures, 'failures') }))
      .catch((error) => ({ error: sealThrown(error) }));
    // An owner that was cut off may have failed for want of nodes, which must not end its heir's run.
    if (this.#journal.handedOver || !(await this.#journal.confirmOwnership())) return;
    await this.#handle.conclude(outcome);
  }
}
