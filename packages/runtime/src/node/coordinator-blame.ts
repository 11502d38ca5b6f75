import { ALONE, blame, GridError, NOT_ISOLATED, narrowed } from '@rekindle/core';
import { NO_TASK } from '../ipc/coordinator-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { CoordinatedTask } from './coordinated-task.js';
import type { CoordinatorBlock } from './coordinator-block.js';
import type { CoordinatorPool } from './coordinator-pool.js';
import type { CoordinatorExit, CoordinatorProcess } from './coordinator-process.js';
import type { CoordinatorStore } from './coordinator-store.js';
import { STALLED_AFTER } from './thread-monitor.js';

/** A process can also be killed from outside, so one death proves little. */
const MOST_CHARGES = 3;

export interface BlameParts {
  readonly world: Pick<Surroundings, 'log' | 'timing'>;
  readonly pool: Pick<CoordinatorPool, 'add' | 'placeWaiting' | 'keepForBlocker'>;
  readonly store: Pick<CoordinatorStore, 'read' | 'errorOf' | 'hasLeft' | 'fail' | 'removeEntry' | 'warn'>;
  /** Has a durable task claimed again on this node. `entry` is its former owner's, in the queue. */
  readopt(id: string, entry: number | undefined): void;
}

/** Decides what becomes of the tasks in a coordinator that has died or is blocked, so that only the culprit pays. */
export class CoordinatorBlame {
  readonly #parts: BlameParts;
  /** The task that each blocked coordinator stays for. */
  readonly #blockers = new Map<CoordinatorProcess, CoordinatedTask>();
  readonly #checking = new Set<CoordinatedTask>();

  constructor(parts: BlameParts) {
    this.#parts = parts;
  }

  died(coordinator: CoordinatorProcess, exit: CoordinatorExit): void {
    const { tasks, isolation } = coordinator;
    const suspects = tasks.size;
    for (const task of [...tasks]) {
      const lead = exit.holder === NO_TASK ? undefined : exit.holder === task.tag ? 'this' : 'other';
      const verdict = exit.kind === 'crash' ? blame({ suspects, isolation, lead }) : undefined;
      task.isolation = verdict?.isolation ?? task.isolation;
      this.#takeOut(task, coordinator, exit.how);
      if (verdict?.isCharged && !task.hasFinished) void this.#charge(task, exit);
      else this.#parts.pool.add(task);
    }
  }

  blocked(coordinator: CoordinatorProcess, block: CoordinatorBlock): void {
    const { isolation } = coordinator;
    for (const task of [...coordinator.tasks]) task.dropAborted();
    const tasks = [...coordinator.tasks];
    const { holder } = block;
    // Whatever runs in the coordinator of a task that is alone is that task's doing.
    const culprit = isolation === ALONE ? tasks[0] : tasks.find(({ tag }) => tag === holder);
    const stays = culprit && this.#parts.pool.keepForBlocker(coordinator) ? culprit : undefined;
    if (stays && stays !== this.#blockers.get(coordinator)) {
      this.#blockers.set(coordinator, stays);
      this.#parts.world.log.warn({ taskId: stays.id }, 'a task is blocking its coordinator; any others there move out');
    }
    for (const task of tasks) {
      if (task === stays || block.ms < this.#patienceOf(task, block)) continue;
      task.isBlocker = task === culprit;
      task.isolation = narrowed({ suspects: tasks.length, isolation, lead: task === culprit ? 'this' : undefined });
      this.#takeOut(task, coordinator, 'was blocked for too long');
      this.#parts.pool.add(task);
    }
    if (coordinator.tasks.size < tasks.length) this.#parts.pool.placeWaiting();
  }

  /** Tasks that have done no harm for a whole turn share a coordinator again. A blocker waits for its next turn. */
  evict(coordinator: CoordinatorProcess): void {
    const { isBlocked } = coordinator;
    coordinator.kill();
    for (const task of [...coordinator.tasks]) {
      task.evictions++;
      task.isBlocker = isBlocked;
      task.isolation = isBlocked ? ALONE : NOT_ISOLATED;
    }
  }

  /** A blocked coordinator hears of no cancel or retry and keeps no deadline, so call this now and then. */
  checkBlockers(host: string): void {
    for (const [coordinator, task] of this.#blockers) {
      // A delegated draft can block before it is stored, and then comes back through the queue.
      const isStored = coordinator.owned.has(task.id) || task.isBeingAdopted;
      if (!coordinator.isBlocked || task.runner !== coordinator) this.#blockers.delete(coordinator);
      else if (isStored && !this.#checking.has(task)) void this.#check(coordinator, task, host);
    }
  }

  async #check(coordinator: CoordinatorProcess, task: CoordinatedTask, host: string): Promise<void> {
    const { store, pool } = this.#parts;
    const warn = (error: unknown): void => store.warn(task.id, error);
    this.#checking.add(task);
    const error = await store.errorOf(task.id).catch(warn);
    const hasLeft = !error && (await store.hasLeft(task.id, host).catch(warn));
    this.#checking.delete(task);
    if (!coordinator.isBlocked || task.runner !== coordinator) return;
    if (error) {
      store.removeEntry(task.id, coordinator.owned.get(task.id));
      task.end(error, 'ended');
    } else if (hasLeft) {
      this.#takeOut(task, coordinator, 'was blocked by an earlier run of it');
      pool.add(task);
    }
  }

  /**
   * An ordinary subtask starts afresh when it moves, so like a job it first waits for as long as it had run. After
   * `orphanTimeout` the nodes have given up its jobs anyway.
   */
  #patienceOf(task: CoordinatedTask, block: CoordinatorBlock): number {
    const { orphanTimeout } = this.#parts.world.timing;
    if (task.isDurable) return 0;
    if (!task.isRepeatable) return orphanTimeout;
    return Math.max(STALLED_AFTER, Math.min(task.placedMs - block.ms, orphanTimeout));
  }

  #takeOut(task: CoordinatedTask, coordinator: CoordinatorProcess, what: string): void {
    const entry = coordinator.owned.get(task.id);
    const needsOwner = entry !== undefined || task.isDurableSubtask;
    task.displace(what);
    if (needsOwner) this.#parts.readopt(task.id, entry);
    task.review();
  }

  async #charge(task: CoordinatedTask, { how, cause }: CoordinatorExit): Promise<void> {
    const { store, pool, world } = this.#parts;
    try {
      const reading = task.isDurable ? await store.read(task.id) : undefined;
      const { completed = 0, dropped = 0 } = reading?.status?.progress ?? {};
      const finishedJobs = completed + dropped;
      const count = finishedJobs > task.charges.finishedJobs ? 1 : task.charges.count + 1;
      task.charges = { count, finishedJobs };
      if (count >= MOST_CHARGES) {
        const taskName = reading?.spec?.name ?? task.name ?? task.id;
        const message =
          `Task "${taskName}" ended its coordinator process ${count} times in a row, with no other task in it. ` +
          `The last one ${how.replace(/\.$/, '')}. Check its split, shared, result, fold, reduce and finish, and its SPIs.`;
        const error = new GridError('TASK_FAILED', message, { cause });
        if (reading) await store.fail(reading, error);
        world.log.warn({ taskId: task.id, taskName }, 'a task keeps ending its coordinator, and has failed');
        task.end(error, 'ended');
      }
    } catch (error) {
      store.warn(task.id, error);
    }
    pool.add(task);
    pool.placeWaiting();
  }
}
