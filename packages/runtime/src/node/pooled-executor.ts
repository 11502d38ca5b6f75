import { GridError, messageOf, type RemoteError } from '@rekindle/core';
import { sealThrown, unsealThrown } from '@rekindle/protocol';
import type { FromWorker } from '../executor/messages.js';
import { TURNSTILE_COUNT, type Turnstile } from '../executor/turnstiles.js';
import type { Worker } from '../executor/worker.js';
import { Alarm } from '../support/waiting.js';
import type { Batch } from './batch.js';
import type { ExecutorPool } from './executor-pool.js';
import type { SharedData } from './session.js';

/** How long `teardown()` may take. */
const TEARDOWN_TIMEOUT = 5000;

/** How an executor ended under its jobs. */
export interface Death {
  /** The node killed it, so no job is under suspicion. */
  readonly deliberate: boolean;
  /** It held a single job. */
  readonly solitary: boolean;
  readonly how: string;
  readonly cause: RemoteError | undefined;
}

/** One executor, as its node keeps track of it. */
export class PooledExecutor {
  readonly worker: Worker;
  readonly batches = new Map<number, Batch>();
  ready = false;
  /** It takes no new work, and stops once it is idle. */
  retiring = false;
  /** Its batches that are not waiting for a subtask. */
  busySlots = 0;
  /** It runs a job that must be alone. */
  isReserved = false;
  jobsLeft: number;

  readonly #pool: ExecutorPool;
  readonly #sharedKeys = new Set<number>();
  readonly #freeTurnstiles: Turnstile[] = Array.from({ length: TURNSTILE_COUNT }, (_, cell) => ({ cell, first: 0 }));
  readonly #deadline: Alarm;
  #lastWords: RemoteError | undefined;
  #killed = false;

  constructor(pool: ExecutorPool) {
    this.#pool = pool;
    this.#deadline = new Alarm(pool.world.clock);
    this.jobsLeft = pool.settings.recycleAfter;
    const { node, spawn } = pool.settings;
    this.worker = spawn(
      { node },
      { received: (message) => this.#received(message), exited: (how) => this.#exited(how) },
    );
  }

  get canRecall(): boolean {
    return this.#freeTurnstiles.length > 0;
  }

  takeTurnstile(): Turnstile | undefined {
    return this.#freeTurnstiles.pop();
  }

  returnTurnstile({ cell, first }: Turnstile, batchSize: number): void {
    this.#freeTurnstiles.push({ cell, first: (first + batchSize) | 0 });
  }

  share({ key, value }: SharedData): void {
    if (this.#sharedKeys.has(key)) return;
    this.#sharedKeys.add(key);
    this.worker.send({ type: 'shared', key, value });
  }

  forget({ key }: SharedData): void {
    if (this.#sharedKeys.delete(key)) this.worker.send({ type: 'forget-shared', key });
  }

  /** `patience` is how long it gets to stop by itself. */
  retire(patience = TEARDOWN_TIMEOUT): void {
    this.retiring = true;
    this.#pool.replenish();
    if (!this.ready) this.kill();
    if (this.#killed || this.batches.size > 0 || this.#deadline.isSet) return;
    this.worker.send({ type: 'stop' });
    this.#deadline.set(patience, () => this.kill());
  }

  kill(): void {
    this.#killed = true;
    this.retiring = true;
    this.worker.kill();
  }

  #received(message: FromWorker): void {
    if ('batch' in message) {
      const batch = this.batches.get(message.batch);
      if (batch) batch.received(message);
      else if (message.type === 'call') this.refuseLateCall(message.request);
    } else if (message.type === 'fatal') {
      this.#lastWords ??= unsealThrown(message.error);
      this.retiring = true;
    } else if (message.type === 'teardown-failed') {
      this.#pool.world.log.warn({ taskName: message.name, reason: message.reason }, 'teardown() threw');
    } else if (message.type === 'ready' && !this.#killed) {
      this.#lastWords = this.#pool.loaded(message.tasks);
      this.ready = !this.#lastWords;
      if (this.ready) this.#pool.available();
      else this.worker.kill();
    }
  }

  refuseLateCall(request: number): void {
    const error = new GridError(
      'CHECKPOINT_REFUSED',
      'This job has already ended. Await its checkpoints and subtasks before it returns.',
    );
    this.worker.send({ type: 'answer', request, error: sealThrown(error) });
  }

  #exited(how: string): void {
    const expected = this.#killed || this.#deadline.isSet;
    this.#deadline.clear();
    const cause = this.#lastWords;
    const batches = [...this.batches.values()];
    const solitary = batches.reduce((sum, batch) => sum + batch.unreported.length, 0) === 1;
    const death = {
      deliberate: this.#killed,
      solitary,
      how: cause ? `had an uncaught error: ${messageOf(cause)}` : how,
      cause,
    };
    if (this.ready && !expected) {
      this.#pool.world.log.warn({ executorPid: this.worker.pid, how, errorName: cause?.name }, 'an executor crashed');
    }
    const loadError = cause ?? new GridError('MODULE_FAILED', `An executor ${how} while it loaded the task module.`);
    this.#killed = true;
    this.#pool.exited(this, this.ready || expected ? undefined : loadError);
    for (const batch of batches) batch.executorDied(death);
  }
}
