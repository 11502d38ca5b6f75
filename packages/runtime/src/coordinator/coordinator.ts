import { GridError, quoted } from '@rekindle/core';
import { type MessageOf, type Sealed, Subjects, seal, unseal } from '@rekindle/protocol';
import { pino } from 'pino';
import { Client } from '../client/client.js';
import type { AdoptionAnswer, AdoptionRequest } from '../durable/durable-tasks.js';
import type { Program, WorkerHost } from '../executor/program.js';
import type { CoordinatorSettings, ToCoordinator } from '../ipc/coordinator-messages.js';
import type { ToWorker } from '../ipc/worker-messages.js';
import { discovered } from '../membership/discovery.js';
import type { RunObserver } from '../origin/origin.js';
import type { Surroundings } from '../peer/surroundings.js';
import { answerOf } from '../support/calls.js';
import { inTrace } from '../support/trace-context.js';
import { RelayedPorts } from './relayed-ports.js';

const DEEPEST_NESTING = 32;

export interface CoordinatorHost extends WorkerHost {
  readonly observer?: RunObserver;
}

/**
 * The origin for a node's subtasks and for the durable tasks that it adopts. Their `split`, `fold`
 * and policies are user code, so they run here and never on the loop that answers for the node.
 */
export class Coordinator implements Program {
  readonly #host: CoordinatorHost;
  readonly #settings: CoordinatorSettings;
  readonly #ports: RelayedPorts;
  readonly #world: Surroundings;
  /** One for each depth, so that a job which waits for a subtask never takes the room that its subtask needs. */
  readonly #clients = new Map<number, { readonly client: Client; readonly discovered: Promise<void> }>();
  readonly #subtasks = new Map<number, AbortController>();

  constructor(settings: CoordinatorSettings, host: CoordinatorHost) {
    this.#host = host;
    this.#settings = settings;
    this.#ports = new RelayedPorts(settings, host.send);
    const { transport, store } = this.#ports;
    const log = pino(
      { level: settings.logLevel, base: null, timestamp: false },
      { write: (line) => host.send({ type: 'log', line }) },
    );
    const { clock, random } = host;
    this.#world = {
      clock,
      random,
      log,
      transport,
      store,
      subjects: new Subjects(settings.grid),
      timing: settings.timing,
    };
  }

  receive(message: ToWorker): void {
    if (message.type === 'run-subtask') this.#answer(message.request, this.#runSubtask(message));
    else if (message.type === 'cancel-subtask') this.#subtasks.get(message.request)?.abort();
    else if (message.type === 'adopt') this.#answer(message.request, this.#adopt(message.adoption));
    else if (message.type === 'release') void this.#clients.get(0)?.client.stop();
    else if (message.type === 'stop') void this.#stop();
    else this.#ports.receive(message);
  }

  halt(): void {
    for (const { client } of this.#clients.values()) client.halt();
  }

  async #clientAt(depth: number): Promise<Client> {
    let entry = this.#clients.get(depth);
    if (!entry) {
      const { spis, observer } = this.#host;
      const client = new Client(this.#world, {
        spis,
        observer,
        depth,
        host: this.#settings.host,
        name: this.#settings.nodeName,
      });
      entry = { client, discovered: discovered(client.origin) };
      this.#clients.set(depth, entry);
    }
    await entry.discovered;
    return entry.client;
  }

  async #runSubtask({ request, call, depth }: MessageOf<ToCoordinator, 'run-subtask'>): Promise<Sealed> {
    const { tasks } = this.#host;
    const definition = tasks.get(call.name);
    if (!definition) {
      const exported = quoted(tasks.keys());
      throw new GridError(
        'UNKNOWN_TASK',
        `Export the subtask "${call.name}" from the task module, which has only ${exported}.`,
      );
    }
    const missing = this.#host.missingSpis.find((option) => definition.spis[option] === undefined);
    if (missing) {
      throw new GridError(
        'UNKNOWN_SPI',
        `Subtask "${call.name}" would use this grid's default ${missing}, which cannot reach the node's processes. ` +
          'Move that option to a config module, or choose one for the subtask with @GridTaskSpis.',
      );
    }
    if (depth > DEEPEST_NESTING) {
      throw new GridError(
        'INVALID_TASK',
        `Subtask "${call.name}" is nested more than ${DEEPEST_NESTING} deep. End the recursion sooner.`,
      );
    }
    const controller = new AbortController();
    this.#subtasks.set(request, controller);
    try {
      const client = await this.#clientAt(depth);
      const run = (): Promise<unknown> =>
        client.submit(definition.taskClass, unseal(call.input), { ...call.options, signal: controller.signal }).outlet
          .result;
      return seal(await (call.trace ? inTrace(call.trace, run) : run()), 'output');
    } finally {
      this.#subtasks.delete(request);
    }
  }

  async #adopt(request: AdoptionRequest): Promise<AdoptionAnswer> {
    const { durable } = await this.#clientAt(0);
    return durable.adopt(request, this.#host.tasks, () => this.#host.send({ type: 'disowned', id: request.id }));
  }

  #answer(request: number, work: Promise<unknown>): void {
    void answerOf(work).then((answer) => this.#host.send({ type: 'answer', request, ...answer }));
  }

  async #stop(): Promise<void> {
    await Promise.all([...this.#clients.values()].map(({ client }) => client.stop()));
    this.#host.exit();
  }
}
