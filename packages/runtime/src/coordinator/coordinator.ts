import { GridError, JobFailoverError, quoted, type TaskDefinition } from '@rekindle/core';
import {
  decodeRecord,
  type MessageOf,
  type ParentAttempt,
  type Sealed,
  STORE_FORMAT_VERSION,
  Subjects,
  seal,
  unseal,
} from '@rekindle/protocol';
import { pino } from 'pino';
import { Client } from '../client/client.js';
import type { OwningListener } from '../durable/owners.js';
import type { ClaimOutcome } from '../durable/ownership.js';
import { unpackDrafts } from '../durable/packed-drafts.js';
import type { DraftRecord, PackedDrafts } from '../durable/records.js';
import { StoredTask, type TaskStorage } from '../durable/stored-task.js';
import type { Program, WorkerHost } from '../executor/program.js';
import type {
  AdoptionRequest,
  CoordinatorSettings,
  DraftsRequest,
  ToCoordinator,
} from '../ipc/coordinator-messages.js';
import type { ToWorker } from '../ipc/worker-messages.js';
import { discovered } from '../membership/discovery.js';
import type { RunObserver } from '../origin/origin.js';
import { patientStore } from '../origin/patient-store.js';
import type { RunPlan } from '../origin/run-plan.js';
import type { Surroundings } from '../peer/surroundings.js';
import { answerOf } from '../support/calls.js';
import { inTrace } from '../support/trace-context.js';
import { screenOrphan } from './fatal-tasks.js';
import { RelayedPorts } from './relayed-ports.js';
import { TracedCode } from './traced-code.js';

const DEEPEST_NESTING = 32;

export interface CoordinatorHost extends WorkerHost {
  readonly observer?: RunObserver;
  /** A task that ends this process ends the node too. */
  readonly sharesProcess?: boolean;
  /** Marks `body`, and all that it sets off, as the work of the task with this tag. Absent where nothing can read the mark. */
  withinTask?<TValue>(tag: number, body: () => TValue): TValue;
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
  readonly #storage: TaskStorage;
  /** One for each depth, so that a job which waits for a subtask never takes the room that its subtask needs. */
  readonly #clients = new Map<number, { readonly client: Client; readonly discovered: Promise<void> }>();
  readonly #subtasks = new Map<number, AbortController>();
  #isStopping = false;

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
    this.#storage = { world: this.#world, store: patientStore(this.#world, () => this.#isStopping) };
  }

  receive(message: ToWorker): void {
    if (message.type === 'run-subtask') this.#answer(message.request, this.#runSubtask(message));
    else if (message.type === 'abort-subtask') this.#subtasks.get(message.request)?.abort(message.reason);
    else if (message.type === 'adopt') this.#answer(message.request, this.#adopt(message));
    else if (message.type === 'run-drafts') this.#answer(message.request, this.#runDrafts(message));
    else if (message.type === 'clear-checkpoints') this.#answer(message.request, this.#clearCheckpoints(message));
    else if (message.type === 'ping') this.#host.send({ type: 'pong', isOnlyWaiting: false });
    else if (message.type === 'stop') void this.#stop();
    else this.#ports.receive(message);
  }

  halt(): void {
    for (const { client } of this.#clients.values()) client.halt();
  }

  async #clientAt(depth: number): Promise<Client> {
    if (this.#isStopping) throw new JobFailoverError('The node is stopping.');
    let entry = this.#clients.get(depth);
    if (!entry) {
      const { spis, observer, send, withinTask } = this.#host;
      const onOwning: OwningListener = (id, entry) => send({ type: 'owning', id, entry });
      const codeFor = withinTask && ((plan: RunPlan) => new TracedCode(plan, withinTask));
      const { host, nodeName: name } = this.#settings;
      const client = new Client(this.#world, { spis, observer, depth, host, name, onOwning, codeFor });
      send({ type: 'origin', id: client.origin.peer.id });
      entry = { client, discovered: discovered(client.origin) };
      this.#clients.set(depth, entry);
    }
    await entry.discovered;
    return entry.client;
  }

  async #runSubtask({
    request,
    call,
    depth,
    heldKeys,
    parent,
  }: MessageOf<ToCoordinator, 'run-subtask'>): Promise<Sealed> {
    const definition = this.#definitionOf(call.name);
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
      if (!parent) {
        const { neverMoves } = client.origin.kindOf(definition.taskClass).spis.failover.spi.traits ?? {};
        const timeout = call.options?.timeout ?? definition.options.timeout;
        const terms = { name: call.name, timeout, isRepeatable: !neverMoves };
        if (timeout !== undefined || neverMoves)
          await new Promise<void>((sent) => this.#host.send({ type: 'subtask-starting', request, ...terms }, sent));
      }
      const subtask = {
        id: call.id,
        input: unseal(call.input),
        // Subtasks without options of their own share their messages to nodes.
        options: heldKeys ? { ...call.options, heldKeys } : call.options,
        parent: parent && { ...parent, ...(unseal(parent.attempt) as ParentAttempt) },
        signal: controller.signal,
      };
      const run = (): Promise<unknown> => client.runSubtask(definition.taskClass, subtask);
      return seal(await (call.trace ? inTrace(call.trace, run) : run()), 'output');
    } finally {
      this.#subtasks.delete(request);
    }
  }

  async #adopt({ id, deadHost }: AdoptionRequest): Promise<ClaimOutcome> {
    const stored = new StoredTask(this.#storage, id);
    const spec = await stored.readSpecWithInput();
    if (!spec) return 'ended';
    const { origin, durable } = await this.#clientAt(spec.depth ?? 0);
    if (deadHost !== undefined && this.#host.sharesProcess && !(await screenOrphan(origin, id, spec))) return 'ended';
    return durable.adopt({ stored, spec, deadHost }, this.#definitionOf(spec.name));
  }

  async #runDrafts({ id, submitter, drafts: bytes, count }: DraftsRequest): Promise<string[]> {
    const drafts = unpackDrafts(decodeRecord(bytes, STORE_FORMAT_VERSION) as PackedDrafts).slice(0, count);
    const { spec } = drafts[0] as DraftRecord;
    const { durable } = await this.#clientAt(spec.depth ?? 0);
    return durable.runDelegated({ id, submitter, drafts }, this.#definitionOf(spec.name));
  }

  async #clearCheckpoints({ id, name, spis }: MessageOf<ToCoordinator, 'clear-checkpoints'>): Promise<void> {
    const { origin } = await this.#clientAt(0);
    await origin
      .kindOf(this.#definitionOf(name).taskClass, spis)
      .spis.checkpoints.spi.clear({ id, durable: true, term: 0 });
  }

  #definitionOf(name: string): TaskDefinition {
    const { tasks } = this.#host;
    const definition = tasks.get(name);
    if (definition) return definition;
    throw new GridError(
      'UNKNOWN_TASK',
      `Export the subtask "${name}" from the task module, which has only ${quoted(tasks.keys())}.`,
    );
  }

  #answer(request: number, work: Promise<unknown>): void {
    void answerOf(work).then((answer) => this.#host.send({ type: 'answer', request, ...answer }));
  }

  async #stop(): Promise<void> {
    this.#isStopping = true;
    await Promise.all([...this.#clients.values()].map(({ client }) => client.stop()));
    this.#host.exit();
  }
}
