import { type GridNode, JobFailoverError } from '@rekindle/core';
import type { Sealed } from '@rekindle/protocol';
import { levels } from 'pino';
import type { AdoptionAnswer, AdoptionRequest } from '../durable/durable-tasks.js';
import type { CoordinatorSettings } from '../ipc/coordinator-messages.js';
import type { SubtaskCall } from '../ipc/executor-messages.js';
import type { SpawnWorker } from '../ipc/worker.js';
import type { Surroundings } from '../peer/surroundings.js';
import { atMost, ignore } from '../support/waiting.js';
import { type CoordinatorListener, Relay } from './coordinator-relay.js';

const STOP_TIMEOUT = 3000;

/** A node's coordinator, which is started when first needed and again after a crash. */
export class CoordinatorLink {
  listener: CoordinatorListener = { disowned: ignore, lost: ignore };
  readonly #world: Surroundings;
  readonly #spawn: SpawnWorker;
  readonly #node: GridNode;
  readonly #identity: Pick<CoordinatorSettings, 'grid' | 'host'>;
  #relay: Relay | undefined;
  #closed = false;

  constructor(world: Surroundings, spawn: SpawnWorker, node: GridNode, host: string) {
    this.#world = world;
    this.#spawn = spawn;
    this.#node = node;
    this.#identity = { grid: world.subjects.grid, host };
  }

  get pid(): number | undefined {
    return this.#relay?.worker.pid;
  }

  runSubtask(call: SubtaskCall, depth: number, signal: AbortSignal): Promise<Sealed> {
    return this.#call((relay, request) => {
      relay.send({ type: 'run-subtask', request, call, depth });
      signal.addEventListener('abort', () => relay.send({ type: 'cancel-subtask', request }));
    });
  }

  adopt(adoption: AdoptionRequest): Promise<AdoptionAnswer> {
    return this.#call((relay, request) => relay.send({ type: 'adopt', request, adoption }));
  }

  /** Leaves its durable tasks to other nodes. */
  release(): void {
    this.#relay?.send({ type: 'release' });
  }

  async close(how: 'retire' | 'kill'): Promise<void> {
    this.#closed = true;
    const relay = this.#relay;
    if (!relay) return;
    if (how === 'retire') {
      relay.send({ type: 'stop' });
      await atMost(this.#world.clock, STOP_TIMEOUT, relay.exited.promise);
    }
    relay.kill();
    await relay.exited.promise;
  }

  async #call<TAnswer>(send: (relay: Relay, request: number) => void): Promise<TAnswer> {
    if (this.#closed) throw new JobFailoverError('The node is stopping.');
    const relay = this.#relay ?? this.#start();
    return relay.calls.make((request) => send(relay, request)) as Promise<TAnswer>;
  }

  #start(): Relay {
    const { timing, transport, store, log } = this.#world;
    const logLevel = (log.level in levels.values ? log.level : 'silent') as CoordinatorSettings['logLevel'];
    const coordinator = {
      ...this.#identity,
      nodeName: this.#node.name,
      timing,
      maxPayload: transport.maxPayload,
      maxEntryBytes: store.maxEntryBytes,
      logLevel,
    };
    const relay = new Relay(
      this.#world,
      (listener) => this.#spawn({ node: this.#node, coordinator }, listener),
      this.listener,
    );
    this.#relay = relay;
    void relay.exited.promise.then(() => {
      this.#relay = undefined;
      if (this.#closed) return;
      log.warn('the coordinator process ended');
      this.listener.lost();
    });
    return relay;
  }
}
