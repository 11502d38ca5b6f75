import { type GridNode, messageOf } from '@rekindle/core';
import type { TaskServices } from '../durable/ending.js';
import { Housekeeping } from '../durable/housekeeping.js';
import { TaskQueue } from '../durable/task-queue.js';
import { patientStore } from '../origin/patient-store.js';
import { Peer } from '../peer/peer.js';
import { Adoption, type AdoptionParts } from './adoption.js';
import type { CoordinatorLink } from './coordinator-link.js';
import type { Custody } from './custody.js';
import { CustodyKeeper } from './custody-keeper.js';
import { takeDelegatedTasks } from './delegated-tasks.js';

/** Forgotten tasks are found by two looks, so the second comes soon after the start. */
const TICKS_TO_SECOND_LOOK = 3;
const TICKS_PER_ROUND = 60;

export interface DutyParts {
  readonly peer: Peer;
  readonly identity: GridNode;
  readonly node: AdoptionParts['node'];
  readonly custody: Pick<Custody, 'tasks' | 'drop'>;
  readonly coordinator: Pick<
    CoordinatorLink,
    'canAdopt' | 'isReady' | 'prepare' | 'runDrafts' | 'isBusyHost' | 'adopt' | 'whenDisowned' | 'clearCheckpoints'
  >;
}

/** All that a node does with the store. A node that never meets a durable task does none of it, and needs no JetStream. */
export class DurableDuties {
  readonly #watcher: Peer;
  readonly #queue: TaskQueue;
  readonly #adoption: Adoption;
  readonly #keeper: CustodyKeeper;
  readonly #housekeeping: Housekeeping;
  #isTidying = false;
  #isDraining = false;
  #ticks = 0;

  constructor({ peer, identity, node, custody, coordinator }: DutyParts) {
    const { world } = peer;
    const services: TaskServices = { peer, world, store: patientStore(world, () => peer.closed) };
    this.#watcher = new Peer(world);
    this.#queue = new TaskQueue(services.store);
    this.#keeper = new CustodyKeeper(peer, services, custody, identity);
    this.#adoption = new Adoption({
      peer: this.#watcher,
      storage: services,
      queue: this.#queue,
      node,
      isBusyHost: (host) => coordinator.isBusyHost(host),
      canAdopt: () => coordinator.canAdopt,
      adopt: (request) => coordinator.adopt(request),
      whenDisowned: (id) => coordinator.whenDisowned(id),
    });
    this.#housekeeping = new Housekeeping(services, async (id, { name, spis }) => {
      if (node.catalog.some((served) => served.name === name)) await coordinator.clearCheckpoints(id, name, spis);
    });
    takeDelegatedTasks({ peer, storage: services, adoption: this.#adoption, coordinator });
    peer.on('queued', () => this.#adoption.offered());
    peer.detector.onTick(() => {
      // Counted between looks, so that a slow first look does not take the place of the second.
      if (!this.#isTidying && ++this.#ticks % TICKS_PER_ROUND === TICKS_TO_SECOND_LOOK) void this.#tidy();
    });
    void this.#tidy(true);
  }

  /** Takes on no more tasks. */
  drain(): void {
    this.#isDraining = true;
    this.#adoption.stop();
  }

  /** Stores the outcomes that no journal has. */
  handOver(): Promise<void> {
    return this.#keeper.storeAll();
  }

  close(): void {
    this.drain();
    this.#watcher.close();
  }

  async #tidy(isFirst = false): Promise<void> {
    if (this.#isTidying || this.#isDraining) return;
    this.#isTidying = true;
    const housekeeping = this.#housekeeping;
    try {
      const { lanes, kept } = await this.#queue.survey();
      if (await housekeeping.queueForgotten(lanes, kept)) this.#adoption.look();
      if (kept > 0) await housekeeping.removeExpired();
      if (kept > 0) await housekeeping.pruneKept();
      if (isFirst || housekeeping.hasSuspectedStrays) await housekeeping.removeStrays(lanes);
    } catch (error) {
      // Adoption meets the same fault, and warns of it.
      this.#watcher.world.log.debug({ reason: messageOf(error) }, 'could not tidy the store');
    }
    this.#isTidying = false;
  }
}
