import {
  GridError,
  messageOf,
  type NodeAttributes,
  type NodeReport,
  nodeMachine,
  type RemoteError,
} from '@rekindle/core';
import { newPeerId, type TransportEvent } from '@rekindle/protocol';
import { type Actor, createActor } from 'xstate';
import { NodeHistory } from '../history/node-history.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { atMost, deferred, ignore } from '../support/waiting.js';
import { Announcer } from './announcer.js';
import { DurableDuties } from './durable-duties.js';
import type { LocalNode, NodeState } from './local-node.js';
import { NodeParts, type NodeSettings } from './node-parts.js';
import { interrupted } from './stop-orders.js';

const FAREWELL_TIMEOUT = 2000;
const HANDOVER_TIMEOUT = 3000;
const FLUSH_TIMEOUT = 500;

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
  readonly #history: NodeHistory;
  readonly #parts: NodeParts;
  readonly #announcer: Announcer;
  readonly #started = deferred();
  readonly #stopped = deferred();
  readonly #stopListening: () => void;
  #duties: DurableDuties | undefined;
  #linkProgress = 0;
  #fault: Error | undefined;
  #state: NodeState = 'starting';
  #howItLeft: 'drained' | 'stopped' = 'drained';

  constructor(surroundings: Surroundings, settings: NodeSettings) {
    const { name, attributes } = settings;
    const node = { id: newPeerId(surroundings.random), name, attributes };
    const world = { ...surroundings, log: surroundings.log.child({ nodeId: node.id, nodeName: name }) };
    this.id = node.id;
    this.name = name;
    this.attributes = attributes;
    this.#world = world;
    this.#peer = new Peer(world, node.id);
    this.#history = new NodeHistory(this.#peer, node);
    this.#parts = new NodeParts(this.#peer, node, settings, {
      isClosing: () => this.#state === 'closing',
      afterPass: () => this.#takeStock(),
      heard: () => this.#noteAcknowledgements(),
      durableJobsArrived: () => this.#takeUpDurableDuties(),
      broken: (error) => this.fail(error),
    });
    this.#announcer = new Announcer(this.#peer, this, this.#parts);
    this.#stopListening = world.transport.onEvent((event) => this.#transportSays(event));
    this.#peer.on('drain', () => void this.drain());
    this.#stopped.promise.catch(ignore);
    this.#started.promise.catch(ignore);
    const input = { drainTimeout: world.timing.drainTimeout, farewellTimeout: FAREWELL_TIMEOUT };
    this.#actor = createActor(nodeMachine, { clock: world.clock, input });
    this.#actor.subscribe(({ value }) => this.#entered(value));
    this.#actor.start();
    this.#parts.pool.replenish();
  }

  get state(): NodeState {
    return this.#state;
  }

  get pids(): number[] {
    return [...this.#parts.pool.pids, ...this.#parts.coordinator.pids];
  }

  /** The ids of the durable tasks whose attempts it has in custody. */
  get keptTasks(): string[] {
    return Array.from(this.#parts.custody.tasks(), ({ id }) => id);
  }

  /** Resolves once it serves. */
  get started(): Promise<void> {
    return this.#started.promise;
  }

  get stopped(): Promise<void> {
    return this.#stopped.promise;
  }

  report(): NodeReport {
    return this.#announcer.report();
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
    this.#announcer.announce();
  }

  /** Tells the chart what has become true. */
  #takeStock(): void {
    this.#parts.stealing?.afterPass();
    const state = this.#state;
    if (state === 'starting' && this.#parts.pool.isFull) this.#actor.send({ type: 'READY' });
    if ((state === 'draining' || state === 'interrupting') && this.#parts.held.size === 0)
      this.#actor.send({ type: 'IDLE' });
    if (state === 'leaving') this.#parts.sessions.poll();
    this.#noteAcknowledgements();
  }

  #noteAcknowledgements(): void {
    if (this.#state !== 'leaving') return;
    const before = this.#linkProgress;
    this.#linkProgress = this.#parts.sessions.progress;
    if (this.#parts.sessions.awaited().length + this.#parts.custody.awaitedOwners().length === 0)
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
      if (this.#parts.held.size > 0) this.#howItLeft = 'stopped';
      this.#parts.dispatcher.stop(
        this.#parts.held.all(),
        interrupted(`Node "${this.name}" stopped before it finished.`),
      );
    }
    if (state === 'leaving') this.#parts.dispatcher.requestPass();
    if (state === 'closing') void this.#close();
    if (state === 'stopped') void this.#vanish();
    if (state === 'serving')
      log.info(
        { tasks: this.#parts.pool.catalog.map(({ name }) => name), slots: this.#parts.dispatcher.slots },
        'node ready',
      );
    else if (state === 'draining' || state === 'stopped') log.info(`node ${state}`);
  }

  #serve(): void {
    this.#peer.listen(this.#world.subjects.nodes);
    this.#history.present(false);
    this.#announcer.announce();
    if (this.#parts.pool.catalog.some(({ durable }) => durable)) this.#takeUpDurableDuties();
    this.#started.resolve();
  }

  /** Any task is durable as the subtask of one that is. */
  #takeUpDurableDuties(): void {
    if (this.#duties || this.#parts.dispatcher.draining) return;
    const { id, name, attributes } = this;
    const dispatcher = this.#parts.dispatcher;
    this.#duties = new DurableDuties({
      peer: this.#peer,
      identity: { id, name, attributes },
      node: {
        slots: dispatcher.slots,
        catalog: this.#parts.pool.catalog,
        isIdle: () => dispatcher.running < dispatcher.slots && dispatcher.waiting === 0,
      },
      custody: this.#parts.custody,
      coordinator: this.#parts.coordinator,
    });
  }

  #refuseWork(): void {
    if (this.#parts.dispatcher.draining) return;
    this.#parts.dispatcher.drain();
    this.#history.present(true);
    this.#duties?.drain();
    this.#announcer.announce();
  }

  async #close(): Promise<void> {
    const { clock, transport, subjects } = this.#world;
    const retired = this.#parts.pool.close('retire');
    await this.#parts.coordinator.close('retire');
    if (this.#duties) await atMost(clock, HANDOVER_TIMEOUT, this.#duties.handOver());
    const unsettled = [...this.#parts.sessions.uninformed(), ...this.#parts.custody.awaitedOwners()];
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
    this.#parts.dispatcher.close();
    this.#stopListening();
    await Promise.all([this.#parts.pool.close('kill'), this.#parts.coordinator.close('kill')]);
    this.#started.reject(
      this.#fault ?? new GridError('GRID_STOPPED', `Node "${this.name}" was stopped before it was ready.`),
    );
    if (this.#fault) this.#stopped.reject(this.#fault);
    else this.#stopped.resolve();
  }
}
