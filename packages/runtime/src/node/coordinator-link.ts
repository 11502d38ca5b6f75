import { type GridNode, JobFailoverError } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import { levels } from 'pino';
import { HostHeartbeat } from '../durable/host-heartbeat.js';
import type { ClaimOutcome } from '../durable/ownership.js';
import type {
  AdoptionRequest,
  CoordinatorCall,
  CoordinatorSettings,
  SubtaskRequest,
} from '../ipc/coordinator-messages.js';
import type { SpawnWorker } from '../ipc/worker.js';
import type { StoredSpis } from '../origin/spi-registry.js';
import { Peer } from '../peer/peer.js';
import type { Surroundings } from '../peer/surroundings.js';
import { atMost, type Deferred, deferred } from '../support/waiting.js';
import { Relay } from './coordinator-relay.js';

const STOP_TIMEOUT = 3000;
/** A coordinator's origins exchange heartbeats with every node, so one that has had no work for this long is ended. */
const IDLE_TIMEOUT = 60_000;

/** A node's coordinator, which is started when it is needed. */
export class CoordinatorLink {
  readonly #world: Surroundings;
  readonly #spawn: SpawnWorker;
  readonly #node: GridNode;
  /** The durable tasks that it owns. */
  readonly #owned = new Map<string, Deferred<void>>();
  /** The one in use, and any that are ending. */
  readonly #relays = new Set<Relay>();
  #relay: Relay | undefined;
  #heartbeat: HostHeartbeat | undefined;
  #calls = 0;
  #busyAt = 0;
  #closed: 'retire' | 'kill' | undefined;

  constructor(world: Surroundings, spawn: SpawnWorker, node: GridNode) {
    this.#world = world;
    this.#spawn = spawn;
    this.#node = node;
  }

  get pid(): number | undefined {
    return this.#relay?.worker.pid;
  }

  runSubtask(subtask: SubtaskRequest, signal: AbortSignal): Promise<Sealed> {
    return this.#call({ type: 'run-subtask', ...subtask }, signal);
  }

  adopt(adoption: AdoptionRequest): Promise<ClaimOutcome> {
    return this.#call({ type: 'adopt', ...adoption });
  }

  clearCheckpoints(id: string, name: string, spis: StoredSpis | undefined): Promise<void> {
    return this.#call({ type: 'clear-checkpoints', id, name, spis });
  }

  async whenDisowned(id: string): Promise<void> {
    await this.#owned.get(id)?.promise;
  }

  /** With `retire` it first leaves its durable tasks to other nodes. */
  async close(how: 'retire' | 'kill'): Promise<void> {
    this.#closed = how;
    await Promise.all([...this.#relays].map((relay) => this.#end(relay, how)));
  }

  async #end(relay: Relay, how: 'retire' | 'kill'): Promise<void> {
    if (this.#relay === relay) this.#relay = undefined;
    if (how === 'retire') {
      relay.send({ type: 'stop' });
      await atMost(this.#world.clock, STOP_TIMEOUT, relay.exited.promise);
    }
    relay.kill();
    await relay.exited.promise;
  }

  async #call<TAnswer>(call: CoordinatorCall, signal?: AbortSignal): Promise<TAnswer> {
    if (this.#closed) throw new JobFailoverError('The node is stopping.');
    const relay = this.#relay ?? this.#start();
    this.#calls++;
    this.#heartbeat?.beat();
    const answer = relay.calls.make((request) => {
      relay.send({ request, ...call });
      signal?.addEventListener('abort', () => relay.send({ type: 'abort-subtask', request, reason: signal.reason }));
    });
    return answer.finally(() => {
      this.#calls--;
      this.#busyAt = this.#world.clock.now();
    }) as Promise<TAnswer>;
  }

  #start(): Relay {
    const { timing, transport, store, log, subjects } = this.#world;
    // The node answers for the coordinator's tasks, so that a long `reduce` there is not taken for death.
    const host = new Peer(this.#world);
    const coordinator = {
      grid: subjects.grid,
      host: host.id,
      nodeName: this.#node.name,
      timing,
      maxPayload: transport.maxPayload,
      maxEntryBytes: store.maxEntryBytes,
      logLevel: (log.level in levels.values ? log.level : 'silent') as CoordinatorSettings['logLevel'],
    };
    const relay = new Relay(
      this.#world,
      (listener) => this.#spawn({ node: this.#node, coordinator }, listener),
      (id, isOwning) => this.#owning(id, isOwning),
    );
    this.#relay = relay;
    this.#relays.add(relay);
    this.#heartbeat = new HostHeartbeat(host, () => this.#calls + this.#owned.size > 0);
    host.detector.onTick(() => {
      if (this.#relay === relay && this.#hasLongBeenIdle) void this.#end(relay, 'retire');
    });
    void relay.exited.promise.then(() => this.#exited(relay, host));
    return relay;
  }

  get #hasLongBeenIdle(): boolean {
    return this.#calls + this.#owned.size === 0 && this.#world.clock.now() - this.#busyAt > IDLE_TIMEOUT;
  }

  #owning(id: string, isOwning: boolean): void {
    this.#owned.get(id)?.resolve();
    if (isOwning) this.#owned.set(id, deferred());
    else this.#owned.delete(id);
    this.#busyAt = this.#world.clock.now();
  }

  #exited(relay: Relay, host: Peer): void {
    const { log, subjects } = this.#world;
    this.#relays.delete(relay);
    // A killed node says nothing, as if its machine had gone.
    if (this.#closed !== 'kill') host.notify(subjects.adopters, { type: 'host-left', host: host.id });
    host.close();
    if (this.#relay !== relay) return;
    this.#relay = undefined;
    log.warn('the coordinator process ended');
    for (const id of this.#owned.keys()) this.#owning(id, false);
  }
}
