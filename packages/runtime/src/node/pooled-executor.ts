import { GridError, messageOf, type RemoteError } from '@rekindle/core';
import { sealThrown, unsealThrown } from '@rekindle/protocol';
import { TURNSTILE_COUNT, type Turnstile } from '../ipc/turnstiles.js';
import type { Worker } from '../ipc/worker.js';
import type { FromWorker } from '../ipc/worker-messages.js';
import { SerialMap } from '../support/serial-map.js';
import { Alarm } from '../support/waiting.js';
import type { Batch } from './batch.js';
import type { ExecutorPool } from './executor-pool.js';
import { groupsOf, type NodeJob } from './node-job.js';
import type { SharedData } from './session.js';

/** How long `teardown()` may take. */
const TEARDOWN_TIMEOUT = 5000;
const LOAD_TIMEOUT = 60_000;
/** A service manager signals every process of a unit, and then the node has begun to drain by now. */
const SIGTERM_PATIENCE = 200;

/** How an executor ended under its jobs. */
export interface Death {
  /** The node killed it, so no job is under suspicion. */
  readonly deliberate: boolean;
  /** Only the one job that it held can have ended it. */
  readonly solitary: boolean;
  /** It was running one job at a time. */
  readonly serial: boolean;
  readonly how: string;
  readonly cause: RemoteError | undefined;
}

/** Where an error came from, without its message, which may quote a payload. */
function traceOf(error: Error | undefined): object {
  const frames = error?.stack?.replace(error.message, '').match(/^ +at .*/gm);
  return { errorName: error?.name, errorStack: frames?.join('\n') };
}

/** One executor, as its node keeps track of it. */
export class PooledExecutor {
  readonly worker: Worker;
  readonly batches = new SerialMap<Batch>();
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
  /** Set once it has been asked to stop. */
  readonly #deadline: Alarm;
  /** Set while it loads, and after a SIGTERM. */
  readonly #probation: Alarm;
  #lastWords: RemoteError | undefined;
  /** The finished job whose leftover code threw the last words. */
  #doomedBy: string | undefined;
  #condemnedBecause: string | undefined;
  #killed = false;

  constructor(pool: ExecutorPool) {
    this.#pool = pool;
    this.#deadline = new Alarm(pool.world.clock);
    this.#probation = new Alarm(pool.world.clock);
    this.#probation.set(LOAD_TIMEOUT, () => this.#condemn(`hung for ${LOAD_TIMEOUT} ms (move slow work to setup())`));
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

  run(batch: number, jobs: readonly NodeJob[], turnstile: Turnstile | undefined): void {
    const { name, alone } = (jobs[0] as NodeJob).task;
    for (const { task } of jobs) if (task.shared) this.#share(task.shared);
    this.worker.send({ type: 'run', batch, name, turnstile, groups: groupsOf(jobs) });
    this.isReserved = alone;
    this.jobsLeft -= jobs.length;
    if (this.jobsLeft <= 0) this.retire();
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

  #share({ key, value }: SharedData): void {
    if (this.#sharedKeys.has(key)) return;
    this.#sharedKeys.add(key);
    this.worker.send({ type: 'shared', key, value });
  }

  /** Ends it as a fault of its own would. */
  #condemn(why: string): void {
    this.#condemnedBecause = why;
    this.retiring = true;
    this.worker.kill();
  }

  #received(message: FromWorker): void {
    if ('batch' in message) {
      if (message.type === 'cut-short') this.retiring = true;
      const batch = this.batches.get(message.batch);
      if (batch) batch.received(message);
      else if (message.type === 'call') this.refuseLateCall(message.request);
    } else if (message.type === 'fatal') {
      this.#lastWords ??= unsealThrown(message.error);
      this.#doomedBy = message.leftBy;
      this.retiring = true;
    } else if (message.type === 'stray-rejection') {
      const facts = { jobId: message.leftBy, ...traceOf(unsealThrown(message.error)) };
      this.#pool.world.log.warn(facts, 'a finished job left an unhandled rejection; replacing its executor');
      this.retire();
    } else if (message.type === 'signalled') {
      this.#probation.set(SIGTERM_PATIENCE, () => this.#pool.isDraining || this.#condemn('was ended by SIGTERM'));
    } else if (message.type === 'teardown-failed') {
      this.#pool.world.log.warn({ taskName: message.name, reason: message.reason }, 'teardown() threw');
    } else if (message.type === 'ready' && !this.#killed) {
      this.#probation.clear();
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

  #exited(exit: string): void {
    const how = this.#condemnedBecause ?? exit;
    this.#probation.clear();
    const expected = this.#killed || this.#deadline.isSet;
    this.#deadline.clear();
    const cause = this.#lastWords;
    const batches = this.batches.values();
    // A job that crashes even its second executor is to blame, whoever's callback it threw in.
    const isExcused = this.#doomedBy !== undefined && !this.isReserved;
    const solitary = !isExcused && batches.reduce((sum, batch) => sum + batch.unreported.length, 0) === 1;
    const death = {
      deliberate: this.#killed,
      solitary,
      serial: batches.length === 1,
      how: cause ? `had an uncaught error: ${messageOf(cause)}` : how,
      cause,
    };
    if (this.ready && !expected) {
      this.#pool.world.log.warn(
        { executorPid: this.worker.pid, how, jobId: this.#doomedBy, ...traceOf(cause) },
        'an executor crashed',
      );
    }
    const loadError = cause ?? new GridError('MODULE_FAILED', `An executor ${how} while it loaded the task module.`);
    this.#killed = true;
    this.#pool.exited(this, this.ready || expected ? undefined : loadError);
    for (const batch of batches) batch.executorDied(death);
  }
}
