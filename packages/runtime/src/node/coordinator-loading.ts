import { JobFailoverError, messageOf, type RemoteError } from '@rekindle/core';
import { isReleaseChange } from '../loading/release.js';
import type { Surroundings } from '../peer/surroundings.js';
import { Alarm } from '../support/waiting.js';
import type { CoordinatedTask } from './coordinated-task.js';

const FIRST_RETRY_WAIT = 100;
const LONGEST_RETRY_WAIT = 5000;
const TRIES_UNTIL_LASTING = 3;
/** Code that differs from the node's own this many times in a row has been replaced, and only a restart can serve it. */
const TRIES_WHEN_CHANGED = 6;
/** As for a `setup()` that hangs: after this, the job that waits for a subtask fails over. */
const SUBTASK_PATIENCE = 60_000;

export interface LoadingListener {
  /** A coordinator may be started again. */
  retry(): void;
  /** Trying again is of no use. */
  broken(error: RemoteError): void;
}

/** Keeps trying while coordinators cannot load the task module, and frees the tasks that other nodes could run. */
export class CoordinatorLoading {
  readonly #world: Pick<Surroundings, 'clock' | 'log'>;
  readonly #listener: LoadingListener;
  readonly #retry: Alarm;
  #waitingSince = new WeakMap<CoordinatedTask, number>();
  #tries = 0;
  #changed = 0;

  constructor(world: Pick<Surroundings, 'clock' | 'log'>, listener: LoadingListener) {
    this.#world = world;
    this.#listener = listener;
    this.#retry = new Alarm(world.clock);
  }

  get mayStart(): boolean {
    return !this.#retry.isSet;
  }

  get isFailing(): boolean {
    return this.#tries >= TRIES_UNTIL_LASTING;
  }

  succeeded(): void {
    this.#tries = 0;
    this.#changed = 0;
    this.#waitingSince = new WeakMap();
  }

  /** Call it before the coordinator's tasks are placed again. */
  failed(error: RemoteError): void {
    this.#world.log.warn({ reason: messageOf(error) }, 'a coordinator could not load the task module; trying again');
    // Coordinators that start together fail together, and that is one try.
    if (this.#retry.isSet) return;
    this.#retry.set(Math.min(LONGEST_RETRY_WAIT, FIRST_RETRY_WAIT * 2 ** this.#tries++), this.#listener.retry);
    if (isReleaseChange(error) && ++this.#changed === TRIES_WHEN_CHANGED) this.#listener.broken(error);
  }

  turnAway(waiting: readonly CoordinatedTask[], cause: RemoteError): void {
    const now = this.#world.clock.now();
    const message = `The node's coordinator cannot load the task module: ${messageOf(cause)}`;
    for (const task of this.isFailing ? waiting : []) {
      const since = this.#waitingSince.get(task) ?? now;
      this.#waitingSince.set(task, since);
      task.turnAway('contested', now - since < SUBTASK_PATIENCE ? undefined : new JobFailoverError(message, { cause }));
    }
  }

  close(): void {
    this.#retry.clear();
  }
}
