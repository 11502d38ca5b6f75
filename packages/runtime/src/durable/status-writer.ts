import { type JobFailure, messageOf } from '@rekindle/core';
import { type OpenState, type Sealed, seal, sizeOf } from '@rekindle/protocol';
import { Alarm } from '../support/waiting.js';
import type { TaskServices } from './ending.js';
import type { StatusRecord, SubtaskRecord } from './records.js';

/** The least time between two writes. */
const INTERVAL = 50;
/** A new task that has nothing to show but that it runs waits longer, since one that ends first writes no status at all. */
const FIRST_INTERVAL = 250;
/** A status with large failures is written less often, so that it takes at most this many bytes a ms. */
const BYTES_PER_MS = 200;
export const MOST_LISTED = 100;

type OpenStatus = StatusRecord & { readonly state: OpenState };

/** Keeps an owner's status record up to date, and tells the task's handles of each one stored. */
export class StatusWriter {
  current: OpenStatus;
  readonly #peer: TaskServices['peer'];
  readonly #id: string;
  readonly #store: (status: StatusRecord) => Promise<unknown>;
  readonly #pause: Alarm;
  #written: StatusRecord | undefined;
  #writing: Promise<void> | undefined;
  #interval = 0;
  #failuresSealed = 0;
  #isClosed = false;

  constructor(
    peer: TaskServices['peer'],
    id: string,
    store: (status: StatusRecord) => Promise<unknown>,
    first: OpenStatus,
  ) {
    this.#peer = peer;
    this.#id = id;
    this.#store = store;
    this.#pause = new Alarm(peer.world.clock);
    this.current = first;
  }

  update(change: Partial<OpenStatus>): void {
    this.current = { ...this.current, ...change };
    this.#writeSoon();
  }

  listFailures(failures: readonly JobFailure[]): void {
    const count = Math.min(failures.length, MOST_LISTED);
    if (count === this.#failuresSealed) return;
    this.#failuresSealed = count;
    this.update({ failures: seal(failures.slice(0, count), 'failures') as Sealed });
  }

  listSubtask(subtask: SubtaskRecord): void {
    const { subtasks } = this.current;
    if (!subtasks.some(({ id }) => id === subtask.id))
      this.update({ subtasks: [...subtasks, subtask].slice(-MOST_LISTED) });
  }

  /** Writes no more after this. With `last`, it first writes that. */
  async close(last?: Partial<OpenStatus>): Promise<void> {
    this.#isClosed = true;
    this.#pause.clear();
    await this.#writing;
    if (!last) return;
    this.update(last);
    await this.#write();
  }

  #writeSoon(): void {
    const { term, progress, waitsFor, subtasks, failures } = this.current;
    const hasNews = term > 1 || progress.completed + progress.dropped + subtasks.length > 0 || waitsFor !== undefined;
    const interval = this.#written || hasNews ? INTERVAL : FIRST_INTERVAL;
    const isDueSoonEnough = this.#pause.isSet && interval >= this.#interval;
    if (this.#isClosed || this.#writing || isDueSoonEnough || this.#written === this.current) return;
    this.#interval = interval;
    this.#pause.set(Math.max(interval, sizeOf(failures) / BYTES_PER_MS), () => {
      this.#writing = this.#write().then(() => {
        this.#writing = undefined;
        this.#writeSoon();
      });
    });
  }

  /** Never rejects: the journal meets the same fault, and acts on it. */
  async #write(): Promise<void> {
    const [peer, id] = [this.#peer, this.#id];
    const status = this.current;
    this.#written = status;
    try {
      await this.#store(status);
    } catch (error) {
      peer.world.log.debug({ taskId: id, reason: messageOf(error) }, 'could not store the status of a task');
    }
    const { retries, state, progress } = status;
    peer.notify(peer.world.subjects.task(id), { type: 'task-progress', id, retries, state, progress });
  }
}
