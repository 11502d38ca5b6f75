import { messageOf } from '@rekindle/core';
import { mapPaced } from '../support/waiting.js';
import { keepWork, type TaskServices } from './ending.js';
import type { SpecRecord, StatusRecord } from './records.js';
import { StoredTask, storedTaskIds, strayTaskIds } from './stored-task.js';
import { KEPT_LANE, type Lane, ownedLane, TaskQueue, versionOf, waitingLane } from './task-queue.js';

/** While the queue is longer than this, listing every stored task would cost too much, and can wait. */
const LONGEST_QUEUE_TO_CHECK = 2000;
const KEPT_PER_ROUND = 50;
const SAMPLED_PER_ROUND = 16;

const sizeOf = (lanes: readonly Lane[]): number => lanes.reduce((sum, { size }) => sum + size, 0);

/** Removes expired work from the store, and queues the tasks that no lane holds. Every node does this, now and then. */
export class Housekeeping {
  readonly #services: TaskServices;
  readonly #queue: TaskQueue;
  readonly #clearCheckpoints: (id: string, spec: SpecRecord) => Promise<void>;
  #keptPass = { revision: 0, seen: new Set<string>() };
  #suspectedStrays = new Set<string>();
  #sampled = 0;
  #lastLook: { readonly ids: ReadonlySet<string>; readonly entries: number } | undefined;

  /** `clearCheckpoints` is for a user's checkpoint SPI, which only a coordinator has. */
  constructor(services: TaskServices, clearCheckpoints: (id: string, spec: SpecRecord) => Promise<void>) {
    this.#services = services;
    this.#queue = new TaskQueue(services.store);
    this.#clearCheckpoints = clearCheckpoints;
  }

  /** The `kept` lane is in the order in which ends expire. */
  async removeExpired(): Promise<void> {
    for (let oldest = await this.#queue.peek(KEPT_LANE); oldest; oldest = await this.#queue.peek(KEPT_LANE)) {
      const stored = new StoredTask(this.#services, oldest.id);
      const [spec, status, end] = [await stored.readAll(), await stored.readStatus(), await stored.readEnd()];
      const isCurrent = spec && (status?.retries ?? 0) === oldest.retries;
      if (isCurrent && end) return;
      if (isCurrent) await this.#removeIfExpired(stored, spec, status);
      await this.#queue.remove(oldest.revision);
    }
  }

  /**
   * A retry leaves its task's entry in the `kept` lane, and a race may add two. Those would hide a forgotten task from
   * the count in `queueForgotten`, so each call checks the next few.
   */
  async pruneKept(): Promise<void> {
    const pass = this.#keptPass;
    for (let left = KEPT_PER_ROUND; left > 0; left--) {
      const entry = await this.#queue.peek(KEPT_LANE, pass.revision);
      if (!entry) {
        this.#keptPass = { revision: 0, seen: new Set() };
        return;
      }
      const { id, retries = 0, revision } = entry;
      const stored = new StoredTask(this.#services, id);
      const [spec, status] = await Promise.all([stored.readSpec(), stored.readStatus()]);
      const key = `${spec?.submission}/${retries}`;
      if (!spec || (status?.retries ?? 0) > retries || pass.seen.has(key)) await this.#queue.remove(revision);
      else pass.seen.add(key);
      pass.revision = revision;
    }
  }

  /** Whether `removeStrays` has to look again. */
  get hasSuspectedStrays(): boolean {
    return this.#suspectedStrays.size > 0;
  }

  async removeStrays(lanes: readonly Lane[]): Promise<void> {
    if (sizeOf(lanes) > LONGEST_QUEUE_TO_CHECK) return;
    const suspected = this.#suspectedStrays;
    const ids = await strayTaskIds(this.#services.store);
    this.#suspectedStrays = new Set();
    await mapPaced(ids, async (id) => {
      const stored = new StoredTask(this.#services, id);
      if (await stored.readEnd()) await stored.removeIfStray();
      // A draft that is being filed has its journal before its spec.
      else if (!suspected.has(id)) this.#suspectedStrays.add(id);
      // A node may have left outcomes for a draft, which its adopter has yet to file.
      else if (!lanes.some(({ host }) => host !== undefined)) await stored.removeIfStray();
    });
  }

  /**
   * A task has no entry if format 1 stored it, or if a process died between two writes. Tasks come and go while they are
   * counted, so only those that two looks in a row have seen count. Says whether any were queued.
   */
  async queueForgotten(lanes: readonly Lane[], kept: number): Promise<boolean> {
    const open = sizeOf(lanes);
    if (open > LONGEST_QUEUE_TO_CHECK) return false;
    const before = this.#lastLook;
    const ids = await storedTaskIds(this.#services.store);
    this.#lastLook = { ids: new Set(ids), entries: open + kept };
    const lasting = ids.filter((id) => before?.ids.has(id));
    const areTooFew = lasting.length > Math.min(open + kept, before?.entries ?? 0);

    const byLane = new Map<string, string[]>();
    await mapPaced(areTooFew ? lasting : this.#sampleOf(lasting), async (id) => {
      const lane = await this.#laneFor(id).catch((error) => this.#warn(id, error));
      if (lane && !byLane.get(lane)?.push(id)) byLane.set(lane, [id]);
    });
    // It is not known which of a lane's tasks it lacks, and a repeated entry does no harm.
    const short = [...byLane].filter(
      ([key, { length }]) => length > (lanes.find((lane) => lane.key === key)?.size ?? 0),
    );
    for (const [lane, queued] of short) await mapPaced(queued, (id) => this.#queue.add(lane, { id }));
    return short.length > 0;
  }

  /** Stale entries in a busy host's lane can make up the count, so a few tasks are looked at whatever that says. */
  #sampleOf(ids: readonly string[]): string[] {
    if (this.#sampled >= ids.length) this.#sampled = 0;
    this.#sampled += SAMPLED_PER_ROUND;
    return ids.toSorted().slice(this.#sampled - SAMPLED_PER_ROUND, this.#sampled);
  }

  /** The lane that should hold an open task. What is left of any other is dealt with here. */
  async #laneFor(id: string): Promise<string | undefined> {
    const stored = new StoredTask(this.#services, id);
    const [spec, status, end] = [await stored.readAll(), await stored.readStatus(), await stored.readEnd()];
    if (!spec) await stored.removeIfHalfWritten(this.#services.peer.world.timing.failureDetectionTimeout);
    else if (end?.keepsWork) await keepWork(this.#services, stored, end);
    else if (end) await stored.removeWork(true);
    else await this.#removeIfExpired(stored, spec, status);
    if (!spec || end || status?.state === 'ended') return undefined;
    const last = (await stored.journal.last())?.record;
    const version = versionOf(spec, status);
    const isUnowned = !last || last.type === 'release' || last.type === 'retry';
    return isUnowned ? waitingLane(spec, version) : ownedLane(spec, version, last.owner.host);
  }

  async #removeIfExpired(stored: StoredTask, spec: SpecRecord, status: StatusRecord | undefined): Promise<void> {
    if (!(await stored.hasExpired(status))) return;
    if (!spec.spis?.checkpointSpi?.builtIn) await this.#clearCheckpoints(stored.id, spec);
    await stored.removeWork(true);
  }

  #warn(taskId: string, error: unknown): undefined {
    this.#services.peer.world.log.warn({ taskId, reason: messageOf(error) }, 'not adopting a durable task');
    return undefined;
  }
}
