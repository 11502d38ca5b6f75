import {
  type Amounts,
  type CollisionSpi,
  type GridEvent,
  type GridNode,
  messageOf,
  type NodeAttributes,
  type RemoteError,
} from '@rekindle/core';
import type { SpawnWorker } from '../ipc/worker.js';
import { LedgerSweeper } from '../limits/sweeper.js';
import type { Peer } from '../peer/peer.js';
import type { Emitter } from '../support/emitter.js';
import { reclaimSlots } from './absent-origins.js';
import { CoordinatorLink } from './coordinator-link.js';
import { Custody } from './custody.js';
import { Dispatcher } from './dispatcher.js';
import { reportDeath } from './executor-death.js';
import { ExecutorPool } from './executor-pool.js';
import { HeldJobs } from './held-jobs.js';
import { Intake } from './intake.js';
import { JobReports } from './job-reports.js';
import { Sessions } from './sessions.js';
import { SlotWatch } from './slot-watch.js';
import { Stealing } from './stealing.js';
import { cancelled } from './stop-orders.js';

export interface NodeSettings {
  readonly name: string;
  readonly attributes: NodeAttributes;
  readonly executors: number;
  readonly concurrency: number;
  /** Beside its slots. */
  readonly resources: Amounts;
  readonly recycleAfter: number;
  readonly collision: CollisionSpi;
  readonly spawn: SpawnWorker;
  readonly events?: Emitter<GridEvent>;
}

/** What the parts have to do with the node's lifecycle. */
export interface PartsListener {
  isClosing(): boolean;
  /** The dispatcher has started all the jobs that it can. */
  afterPass(): void;
  /** A frame came from an origin. */
  heard(): void;
  durableJobsArrived(): void;
  broken(error: RemoteError): void;
}

/** Builds the parts that take, run and report a node's jobs, and connects them to each other. */
export class NodeParts {
  readonly held = new HeldJobs();
  readonly custody: Custody;
  readonly reports: JobReports;
  readonly pool: ExecutorPool;
  readonly coordinator: CoordinatorLink;
  readonly dispatcher: Dispatcher;
  readonly sessions: Sessions;
  readonly slotWatch: SlotWatch;
  readonly stealing: Stealing | undefined;

  constructor(peer: Peer, node: GridNode, settings: NodeSettings, listener: PartsListener) {
    const { world } = peer;
    const { collision, spawn } = settings;
    const slots = collision.slots ?? settings.concurrency;
    const isDraining = () => this.dispatcher.draining;
    this.custody = new Custody({
      held: this.held,
      cancel: (jobs) => this.dispatcher.stop(jobs, cancelled()),
      forget: (shared) => this.pool.forget(shared),
      repeat: (job, ending, ms) => this.reports.repeat(job, ending, ms),
    });
    this.reports = new JobReports(this.held, this.custody, world, isDraining);
    this.slotWatch = new SlotWatch(world.clock);
    this.pool = new ExecutorPool(
      world,
      {
        node,
        spawn,
        size: settings.executors,
        slots,
        memory: settings.resources.memory ?? 0,
        recycleAfter: settings.recycleAfter,
      },
      {
        isDraining,
        available: () => this.dispatcher.requestPass(),
        died: (death) => reportDeath(death, this.reports),
        sampled: (taskNames, isOnlyWaiting) => {
          const isFull = this.dispatcher.running + 1 > slots;
          for (const taskName of taskNames) this.slotWatch.sample(taskName, isOnlyWaiting && isFull);
        },
        loadFailed: (error, isLasting) => {
          world.log.warn({ reason: messageOf(error) }, 'an executor could not load the task module; trying again');
          settings.events?.emit({ type: 'executor.failed', node, error });
          if (isLasting) this.dispatcher.rejectForLoadFailure(error);
        },
        broken: (error) => listener.broken(error),
      },
    );
    this.coordinator = new CoordinatorLink(peer, spawn, node, (error) => listener.broken(error));
    this.dispatcher = new Dispatcher({
      peer: peer,
      pool: this.pool,
      reports: this.reports,
      subtasks: this.coordinator,
      collision,
      slots,
      resources: settings.resources,
      afterPass: () => listener.afterPass(),
    });
    this.stealing = collision.surplus || collision.demand ? new Stealing(peer, this.dispatcher, node) : undefined;
    const intake = new Intake(this.held, this.custody, this.dispatcher, this.pool);
    const sweeper = new LedgerSweeper(peer);
    this.sessions = new Sessions(peer, {
      received: (session, message) => {
        // What it keeps is on its way to the store, where the new owner looks once this node has said goodbye.
        if (message.type === 'take-over' && listener.isClosing()) return;
        intake.received(session, message);
        if (message.type === 'jobs' && message.rules.term > 0) listener.durableJobsArrived();
        if (message.type === 'jobs' && message.rules.limits) sweeper.limitWasUsed();
        if (message.type === 'jobs') this.stealing?.jobsArrived();
        if (message.type === 'thieves') this.stealing?.offerAgain();
      },
      ended: (session, wasReplaced) => intake.sessionEnded(session, wasReplaced),
      heard: () => listener.heard(),
    });
    peer.detector.onTick(() => this.pool.shrink());
    peer.detector.onTick(() => reclaimSlots(this.sessions.absent(), this.held, this.dispatcher));
  }
}
