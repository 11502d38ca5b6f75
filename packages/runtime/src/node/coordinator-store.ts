import { type GridError, messageOf } from '@rekindle/core';
import { unsealThrown } from '@rekindle/protocol';
import { cancelStored, endFromOutside, type TaskServices } from '../durable/ending.js';
import { readTask, type TaskReading } from '../durable/status.js';
import { StoredTask } from '../durable/stored-task.js';
import { attemptEnded } from '../durable/subtasks.js';
import { TaskQueue, versionOf, waitingLane } from '../durable/task-queue.js';
import { patientStore } from '../origin/patient-store.js';
import type { Peer } from '../peer/peer.js';

/** What a node itself does in the store for a durable task whose coordinator cannot. None of it runs task code. */
export class CoordinatorStore {
  readonly #services: TaskServices & { readonly peer: Peer };
  readonly #queue: TaskQueue;

  constructor(peer: Peer) {
    const { world } = peer;
    this.#services = { peer, world, store: patientStore(world, () => peer.closed) };
    this.#queue = new TaskQueue(this.#services.store);
  }

  /** It also stores the task's timeout, if that is due. */
  read(id: string): Promise<TaskReading | undefined> {
    return readTask(this.#services, new StoredTask(this.#services, id));
  }

  /** Its error, if it has failed, timed out or been cancelled. */
  async errorOf(id: string): Promise<Error | undefined> {
    const error = (await this.read(id))?.end?.error;
    return error === undefined ? undefined : unsealThrown(error);
  }

  /** Whether it has been retried, claimed elsewhere or removed since `host` claimed it. */
  async hasLeft(id: string, host: string): Promise<boolean> {
    const last = (await new StoredTask(this.#services, id).journal.last())?.record;
    return last?.type === 'retry' || last?.owner.host !== host;
  }

  async fail(reading: TaskReading, error: GridError): Promise<void> {
    if (reading.end) return;
    const { id, spec, status } = reading;
    await endFromOutside(this.#services, new StoredTask(this.#services, id), spec, status, error);
  }

  /** Lets any node take a task that `host` answers for. */
  async requeue(id: string, host: string): Promise<void> {
    const reading = await this.read(id);
    if (!reading || reading.end) return;
    const { spec, status } = reading;
    await this.#queue.add(waitingLane(spec, versionOf(spec, status)), { id, from: host });
  }

  cancelWithAttempt(id: string): void {
    cancelStored(this.#services, id, attemptEnded()).catch((error) => this.warn(id, error));
  }

  removeEntry(id: string, entry: number | undefined): void {
    if (entry !== undefined) this.#queue.remove(entry).catch((error) => this.warn(id, error));
  }

  warn(taskId: string, error: unknown): void {
    const { peer } = this.#services;
    if (!peer.closed)
      peer.world.log.warn(
        { taskId, reason: messageOf(error) },
        'could not reach the store for a task with no coordinator',
      );
  }
}
