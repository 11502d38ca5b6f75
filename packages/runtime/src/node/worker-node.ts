import {
  type Amounts,
  type CollisionSpi,
  GridError,
  type GridEvent,
  messageOf,
  type NodeAttributes,
  type NodeReport,
  nodeMachine,
  type RemoteError,
} from '@rekindle/core';
import { newPeerId, type TransportEvent } from '@rekindle/protocol';
import { type Actor, createActor } from 'xstate';
import { NodeHistory } from '../history/node-history.js';
import type { SpawnWorker } from '../ipc/worker.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { Emitter } from '../support/emitter.js';
import { RELEASE } from '../support/release.js';
import { atMost, deferred, ignore } from '../support/waiting.js';
import { reclaimSlots } from './absent-origins.js';
import { answerAttemptCounts } from './attempt-counts.js';
import { CoordinatorLink } from './coordinator-link.js';
import { Custody } from './custody.js';
import { Dispatcher } from './dispatcher.js';
import { DurableDuties } from './durable-duties.js';
import { reportDeath } from './executor-death.js';
import { ExecutorPool } from './executor-pool.js';
import { foreignLoad } from './foreign-load.js';
import { HeldJobs } from './held-jobs.js';
import { Intake } from './intake.js';
import { listJobs } from './job-listing.js';
import { JobReports } from './job-reports.js';
import type { LocalNode, NodeState } from './local-node.js';
import { Sessions } from './sessions.js';
import { SlotWatch } from './slot-watch.js';
import { Stealing } from './stealing.js';
import { cancelled, interrupted } from './stop-orders.js';

const FAREWELL_TIMEOUT = 2000;
const HANDOVER_TIMEOUT = 3000;
const FLUSH_TIMEOUT = 500;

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

/** The side of the grid that runs jobs. It performs what the node's chart decides. */
export class WorkerNode implements LocalNode {
  readonly id: string;
  readonly name: string;
  readonly attributes: NodeAttributes;
  connected = true;
  refusal: string | undefined;

  readonly #world: Surroundings;
  readonly #actor: Actor<typeof nodeMachine>;
  readonly #peer: Peer;
  readonly #held = new HeldJobs();
  readonly #history: NodeHistory;
  readonly #custody: Custody;
  readonly #reports: JobReports;
  readonly #pool: ExecutorPool;
  readonly #coordinator: CoordinatorLink;
  readonly #dispatcher: Dispatcher;
  readonly #sessions: Sessions;
  readonly #slotWatch: SlotWatch;
  readonly #stealing: Stealing | undefined;
  readonly #startedAt: number;
  readonly #started = deferred();
  readonly #stopped = deferred();
  readonly #stopListening: () => void;
  #duties: DurableDuties | undefined;
  #linkProgress = 0;
  #fault: Error | undefined;
  #state: NodeState = 'starting';
  #howItLeft: 'drained' | 'stopped' = 'drained';

  constructor(surroundings: Surroundings, settings: NodeSettings) {
    const { name, attributes, collision, spawn } = settings;
    const node = { id: newPeerId(surroundings.random), name, attributes };
    const world = { ...surroundings, log: surroundings.log.child({ nodeId: node.id, nodeName: name }) };
    this.id = node.id;
    this.name = name;
    this.attributes = attributes;
    this.#world = world;
    this.#startedAt = world.clock.now();
    this.#peer = new Peer(world, node.id);
    this.#history = new NodeHistory(this.#peer, node);
    const slots = collision.slots ?? settings.concurrency;
    const isDraining = () => this.#dispatcher.draining;
    this.#custody = new Custody({
      held: this.#held,
      cancel: (jobs) => this.#dispatcher.stop(jobs, cancelled()),
      forget: (shared) => this.#pool.forget(shared),
      repeat: (job, ending, ms) => this.#reports.repeat(job, ending, ms),
    });
    this.#reports = new JobReports(this.#held, this.#custody, world, isDraining);
    this.#slotWatch = new SlotWatch(world.clock);
    this.#pool = new ExecutorPool(
      world,
      { node, spawn, size: settings.executors, slots, recycleAfter: settings.recycleAfter },
      {
        isDraining,
        available: () => this.#dispatcher.requestPass(),
        died: (death) => reportDeath(death, this.#reports),
        sampled: (taskNames, isOnlyWaiting) => {
          const isFull = this.#dispatcher.running + 1 > slots;
          for (const taskName of taskNames) this.#slotWatch.sample(taskName, isOnlyWaiting && isFull);
        },
        loadFailed: (error, isLasting) => {
          world.log.warn({ reason: messageOf(error) }, 'an executor could not load the task module; trying again');
          settings.events?.emit({ type: 'executor.failed', node, error });
          if (isLasting) this.#dispatcher.rejectForLoadFailure(error);
        },
        broken: (error) => this.fail(error),
      },
    );
    this.#coordinator = new CoordinatorLink(world, spawn, node);
    this.#dispatcher = new Dispatcher({
      peer: this.#peer,
      pool: this.#pool,
      reports: this.#reports,
      subtasks: this.#coordinator,
      collision,
      slots,
      resources: settings.resources,
      afterPass: () => this.#takeStock(),
    });
    this.#stealing =
      collision.surplus || collision.demand ? new Stealing(this.#peer, this.#dispatcher, node) : undefined;
    const intake = new Intake(this.#held, this.#custody, this.#dispatcher, this.#pool);
    this.#sessions = new Sessions(this.#peer, {
      received: (session, message) => {
        // What it keeps is on its way to the store, where the new owner looks once this node has said goodbye.
        if (message.type === 'take-over' && this.#state === 'closing') return;
        intake.received(session, message);
        if (message.type === 'jobs' && message.rules.term > 0) this.#takeUpDurableDuties();
        if (message.type === 'jobs') this.#stealing?.jobsArrived();
        if (message.type === 'thieves') this.#stealing?.offerAgain();
      },
      ended: (session, wasReplaced) => intake.sessionEnded(session, wasReplaced),
      heard: () => this.#noteAcknowledgements(),
    });
    this.#stopListening = world.transport.onEvent((event) => this.#transportSays(event));
    this.#answerNotices();
    this.#stopped.promise.catch(ignore);
    this.#started.promise.catch(ignore);
    const input = { drainTimeout: world.timing.drainTimeout, farewellTimeout: FAREWELL_TIMEOUT };
    this.#actor = createActor(nodeMachine, { clock: world.clock, input });
    this.#actor.subscribe(({ value }) => this.#entered(value));
    this.#actor.start();
    this.#pool.replenish();
  }

  get state(): NodeState {
    return this.#state;
  }

  get pids(): number[] {
    return [...this.#pool.pids, this.#coordinator.pid].flatMap((pid) => pid ?? []);
  }

  /** Resolves once it serves. */
  get started(): Promise<void> {
    return this.#started.promise;
  }

  get stopped(): Promise<void> {
    return this.#stopped.promise;
  }

  report(): NodeReport {
    const { id, name, attributes } = this;
    const { slots, running, resources, waiting, draining } = this.#dispatcher;
    const tasks = this.#pool.catalog.map((task) => ({ name: task.name, version: task.version }));
    return {
      id,
      name,
      attributes,
      draining,
      tasks,
      slots,
      // Without the noise of binary fractions.
      running: Number(running.toFixed(6)),
      resources: resources.declared,
      resourcesInUse: resources.inUse,
      onlyWaiting: this.#slotWatch.onlyWaiting,
      waiting,
      ...this.#reports.counts,
      startedAt: this.#startedAt,
      release: RELEASE,
    };
  }

  drain(): Promise<void> {
    return this.#end('DRAIN');
  }

  stop(): Promise<void> {
    return this.#end('STOP');
  }

  kill(): Promise<void> {
    return this.#end('KILL');
  }

  /** Drains, since something that the node cannot do without is broken. */
  fail(error: RemoteError): void {
    this.#fault ??=
      error instanceof GridError
        ? error
        : new GridError('MODULE_FAILED', `The task module failed: ${messageOf(error)}`, { cause: error });
    if (this.#state !== 'starting') this.#world.log.error({ reason: messageOf(error) }, 'the node cannot go on');
    void this.drain();
  }

  #end(type: 'DRAIN' | 'STOP' | 'KILL'): Promise<void> {
    if (this.#state !== 'stopped') this.#actor.send({ type });
    return this.stopped.catch(ignore);
  }

  #transportSays(event: TransportEvent): void {
    if (event.type === 'disconnected') this.connected = false;
    if (event.type === 'denied' && event.forMs >= this.#world.timing.failureDetectionTimeout)
      this.refusal = event.reason;
    if (event.type !== 'reconnected') return;
    this.connected = true;
    this.refusal = undefined;
    this.#announce();
  }

  #answerNotices(): void {
    const peer = this.#peer;
    peer.on('discover', (_, originId) => this.#announce(originId));
    answerAttemptCounts(peer, this.#held, this.#dispatcher);
    peer.on('drain', () => void this.drain());
    peer.on('query-jobs', (query, from) => {
      const jobs = listJobs(query, this.#held.all(), this.#reports, peer.world.clock.now());
      peer.tell(from, { type: 'job-reports', request: query.request, jobs });
    });
    peer.detector.onTick(() => this.#pool.shrink());
    peer.detector.onTick(() => reclaimSlots(this.#sessions.absent(), this.#held, this.#dispatcher));
  }

  /** To one origin that asked, or to all. */
  #announce(originId?: string): void {
    if (this.#state === 'starting' || (this.#state === 'closing' && !this.#dispatcher.draining)) return;
    const announcement = { type: 'announce', node: this.report(), steals: this.#stealing !== undefined } as const;
    if (originId === undefined) {
      this.#peer.notify(this.#world.subjects.origins, announcement);
      return;
    }
    const open = this.#sessions.get(originId);
    // Without an executor it is as good as full, and origins then take their jobs elsewhere.
    const blockedSlots = this.#pool.takesJobs ? 0 : this.#dispatcher.slots;
    const { foreignJobs, foreignNeeds } = foreignLoad(this.#held, open, this.#dispatcher.hasJobsWithNeeds);
    const session = {
      openEpoch: open?.link.epoch ?? 0,
      closedEpoch: this.#sessions.closedEpoch(originId),
      foreignJobs: foreignJobs + blockedSlots,
      foreignNeeds,
    };
    this.#peer.tell(originId, { ...announcement, session });
  }

  /** Tells the chart what has become true. */
  #takeStock(): void {
    this.#stealing?.afterPass();
    const state = this.#state;
    if (state === 'starting' && this.#pool.isFull) this.#actor.send({ type: 'READY' });
    if ((state === 'draining' || state === 'interrupting') && this.#held.size === 0) this.#actor.send({ type: 'IDLE' });
    if (state === 'leaving') this.#sessions.poll();
    this.#noteAcknowledgements();
  }

  #noteAcknowledgements(): void {
    if (this.#state !== 'leaving') return;
    const before = this.#linkProgress;
    this.#linkProgress = this.#sessions.progress;
    if (this.#sessions.awaited().length + this.#custody.awaitedOwners().length === 0)
      this.#actor.send({ type: 'ACKNOWLEDGED' });
    else if (this.#linkProgress !== before) this.#actor.send({ type: 'DELIVERING' });
  }

  #entered(state: NodeState): void {
    if (state === this.#state) return;
    this.#state = state;
    const { log } = this.#world;
    if (state === 'serving') this.#serve();
    if (state === 'draining' || state === 'interrupting') this.#refuseWork();
    if (state === 'interrupting') {
      this.#howItLeft = 'stopped';
      this.#dispatcher.stop(this.#held.all(), interrupted(`Node "${this.name}" stopped before it finished.`));
    }
    if (state === 'leaving') this.#dispatcher.requestPass();
    if (state === 'closing') void this.#close();
    if (state === 'stopped') void this.#vanish();
    if (state === 'serving')
      log.info({ tasks: this.#pool.catalog.map(({ name }) => name), slots: this.#dispatcher.slots }, 'node ready');
    else if (state === 'draining' || state === 'stopped') log.info(`node ${state}`);
  }

  #serve(): void {
    this.#peer.listen(this.#world.subjects.nodes);
    this.#history.present(false);
    this.#announce();
    if (this.#pool.catalog.some(({ durable }) => durable)) this.#takeUpDurableDuties();
    this.#started.resolve();
  }

  /** Any task is durable as the subtask of one that is. */
  #takeUpDurableDuties(): void {
    if (this.#duties || this.#dispatcher.draining) return;
    const { id, name, attributes } = this;
    const dispatcher = this.#dispatcher;
    this.#duties = new DurableDuties({
      peer: this.#peer,
      identity: { id, name, attributes },
      node: {
        slots: dispatcher.slots,
        catalog: this.#pool.catalog,
        isIdle: () => dispatcher.running < dispatcher.slots && dispatcher.waiting === 0,
      },
      custody: this.#custody,
      coordinator: this.#coordinator,
    });
  }

  #refuseWork(): void {
    if (this.#dispatcher.draining) return;
    this.#dispatcher.drain();
    this.#history.present(true);
    this.#duties?.drain();
    this.#announce();
  }

  async #close(): Promise<void> {
    const { clock, transport, subjects } = this.#world;
    const retired = this.#pool.close('retire');
    await this.#coordinator.close('retire');
    if (this.#duties) await atMost(clock, HANDOVER_TIMEOUT, this.#duties.handOver());
    const unsettled = [...this.#sessions.uninformed(), ...this.#custody.awaitedOwners()];
    const how = this.#howItLeft;
    this.#peer.notify(subjects.origins, { type: 'node-bye', unsettled: [...new Set(unsettled)], how });
    const recorded = atMost(clock, FAREWELL_TIMEOUT, this.#history.left(how, this.#fault && messageOf(this.#fault)));
    this.#peer.close();
    await Promise.all([retired, recorded]);
    await atMost(clock, FLUSH_TIMEOUT, transport.flush());
    if (this.#state === 'closing') this.#actor.send({ type: 'CLOSED' });
  }

  async #vanish(): Promise<void> {
    this.#peer.close();
    this.#duties?.close();
    this.#dispatcher.close();
    this.#stopListening();
    await Promise.all([this.#pool.close('kill'), this.#coordinator.close('kill')]);
    this.#started.reject(
      this.#fault ?? new GridError('GRID_STOPPED', `Node "${this.name}" was stopped before it was ready.`),
    );
    if (this.#fault) this.#stopped.reject(this.#fault);
    else this.#stopped.resolve();
  }
}
