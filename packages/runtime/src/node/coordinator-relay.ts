import { JobFailoverError, messageOf, type RemoteError } from '@rekindle/core';
import { unsealThrown } from '@rekindle/protocol';
import { levels } from 'pino';
import type { OwningListener } from '../durable/owners.js';
import type { ToCoordinator } from '../ipc/coordinator-messages.js';
import type { Worker, WorkerListener } from '../ipc/worker.js';
import type { FromWorker } from '../ipc/worker-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import { answerOf, PendingCalls } from '../support/calls.js';
import { deferred } from '../support/waiting.js';

/** One coordinator process. It lends the process this node's transport and store. */
export class Relay {
  readonly worker: Worker;
  readonly calls = new PendingCalls<unknown>();
  readonly exited = deferred();
  readonly #world: Surroundings;
  readonly #onOwning: OwningListener;
  readonly #subscriptions = new Map<number, () => void>();
  /** What it is sent before it is ready. */
  #early: ToCoordinator[] | undefined = [];
  #lastWords: RemoteError | undefined;
  #cutOff = false;

  constructor(world: Surroundings, spawn: (listener: WorkerListener) => Worker, onOwning: OwningListener) {
    this.#world = world;
    this.#onOwning = onOwning;
    const stopListening = world.transport.onEvent((event) => this.send({ type: 'transport-event', event }));
    this.worker = spawn({
      received: (message) => this.#cutOff || this.#received(message),
      exited: (how) => {
        stopListening();
        this.#unsubscribe();
        const cause = this.#lastWords;
        const what = cause ? `had an uncaught error: ${messageOf(cause)}` : how;
        this.calls.failAll(new JobFailoverError(`The node's coordinator process ${what}.`, { cause }));
        this.exited.resolve();
      },
    });
  }

  send(message: ToCoordinator): void {
    if (this.#early) this.#early.push(message);
    else this.worker.send(message);
  }

  kill(): void {
    this.#unsubscribe();
    this.worker.kill();
  }

  #unsubscribe(): void {
    this.#cutOff = true;
    for (const unsubscribe of this.#subscriptions.values()) unsubscribe();
  }

  #received(message: FromWorker): void {
    const { transport, store } = this.#world;
    if (message.type === 'publish') transport.publish(message.subject, message.data);
    else if (message.type === 'probe') transport.probe(message.subject);
    else if (message.type === 'subscribe') this.#subscribe(message.subscription, message.subject);
    else if (message.type === 'unsubscribe') this.#subscriptions.get(message.subscription)?.();
    else if (message.type === 'flush') this.#answer(message.request, transport.flush());
    else if (message.type === 'store')
      this.#answer(message.request, Reflect.apply(store[message.method], store, message.args));
    else if (message.type === 'answer') this.calls.answer(message.request, message);
    else if (message.type === 'owning') this.#onOwning(message.id, message.isOwning);
    else if (message.type === 'log') this.#log(message.line);
    else if (message.type === 'fatal') this.#lastWords = unsealThrown(message.error);
    else if (message.type === 'ready') this.#sendEarlyMessages();
  }

  #sendEarlyMessages(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const message of early) this.send(message);
  }

  #subscribe(subscription: number, subject: string): void {
    const unsubscribe = this.#world.transport.subscribe(subject, (data) =>
      this.send({ type: 'message', subscription, data: Buffer.from(data) }),
    );
    this.#subscriptions.set(subscription, () => this.#subscriptions.delete(subscription) && unsubscribe());
  }

  #answer(request: number, work: Promise<unknown>): void {
    void answerOf(work).then((answer) => this.send({ type: 'answer', request, ...answer }));
  }

  #log(line: string): void {
    const { level, msg, nodeId, nodeName, ...facts } = JSON.parse(line);
    // This node's logger already has fields of those names.
    const about = nodeId === undefined ? {} : { peerNodeId: nodeId, peerNodeName: nodeName };
    this.#world.log[levels.labels[level] as 'info']({ ...facts, ...about }, '%s', msg);
  }
}
