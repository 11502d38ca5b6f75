import { type GridNode, messageOf } from '@rekindle/core';
import type { TaskServices } from '../durable/ending.js';
import { readTask } from '../durable/status.js';
import { StoredTask } from '../durable/stored-task.js';
import { LEASE } from '../durable/task-queue.js';
import type { Peer } from '../peer/peer.js';
import { visitInRotation } from '../support/rotation.js';
import { mapPaced } from '../support/waiting.js';
import type { Custody } from './custody.js';
import type { KeptTask } from './kept-task.js';
import { NOBODY } from './session.js';

/** Settles with the store the attempts that no owner answers for: it drops unwanted ones, and stores outcomes that would be lost. */
export class CustodyKeeper {
  readonly #services: TaskServices;
  readonly #peer: Pick<Peer, 'detector' | 'world'>;
  readonly #custody: Pick<Custody, 'tasks' | 'drop'>;
  readonly #node: GridNode;
  readonly #checking = new Set<KeptTask>();
  readonly #unknownSince = new WeakMap<KeptTask, number>();

  constructor(peer: Peer, services: TaskServices, custody: Pick<Custody, 'tasks' | 'drop'>, node: GridNode) {
    this.#services = services;
    this.#peer = peer;
    this.#custody = custody;
    this.#node = node;
    peer.on('task-changed', ({ id }) => {
      for (const task of custody.tasks()) if (task.id === id && this.#isUnattended(task)) void this.#check(task);
    });
    // That word may be lost.
    visitInRotation(
      peer.detector,
      () => this.#unattended(),
      (task) => this.#check(task),
    );
  }

  /** For a node that is leaving. Never rejects. */
  async storeAll(): Promise<void> {
    await mapPaced([...this.#custody.tasks()], (task) => this.#store(task).catch((error) => this.#warn(task, error)));
  }

  *#unattended(): Generator<KeptTask> {
    for (const task of this.#custody.tasks()) if (this.#isUnattended(task)) yield task;
  }

  #isUnattended(kept: KeptTask): boolean {
    const { owner, offered, isRepeatable } = kept;
    // An owner whose task ends during the takeover never answers the offer.
    if (!owner || offered || this.#peer.detector.suspectedFor(owner.originId) > 0) return true;
    return !isRepeatable && kept.attempts().some(({ task }) => task.session === NOBODY);
  }

  async #check(task: KeptTask): Promise<void> {
    if (this.#checking.has(task)) return;
    this.#checking.add(task);
    try {
      const { term } = task;
      const { spec, status, end } = (await readTask(this.#services, new StoredTask(this.#services, task.id))) ?? {};
      const isGone = spec || end ? spec?.submission !== task.submission : this.#hasLongBeenUnknown(task);
      // A later owner has done without this node. That a job which must not run twice has started here is still worth knowing.
      const isPassedOver = task.isRepeatable && status && status.term > term && status.state !== 'starting';
      if (!isGone && end?.keepsWork) await this.#store(task);
      if ((isGone || end || isPassedOver) && task.term === term) this.#custody.drop(task);
    } catch (error) {
      this.#warn(task, error);
    }
    this.#checking.delete(task);
  }

  /** A draft is not in the store under its id until its adopter has filed it. One that dies first holds that up for a lease. */
  #hasLongBeenUnknown(task: KeptTask): boolean {
    const { clock, timing } = this.#peer.world;
    const since = this.#unknownSince.get(task) ?? clock.now();
    this.#unknownSince.set(task, since);
    return clock.now() - since > timing.orphanTimeout + 2 * LEASE;
  }

  async #store(task: KeptTask): Promise<void> {
    const { id, submission } = task;
    const attempts = task.endings();
    if (attempts.length > 0)
      await new StoredTask(this.#services, id).addHandover({ submission, node: this.#node, attempts });
  }

  #warn({ id }: KeptTask, error: unknown): void {
    this.#peer.world.log.warn(
      { taskId: id, reason: messageOf(error) },
      'could not reach the store for a task with no owner',
    );
  }
}
