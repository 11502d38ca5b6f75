import { levels } from 'pino';
import type { ToCoordinator } from '../ipc/coordinator-messages.js';
import type { FromWorker } from '../ipc/worker-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import { answerOf } from '../support/calls.js';

/** Messages for a blocked coordinator pile up in the node. Past this they are dropped, as a broker would. */
const MOST_UNREAD_BYTES = 16 * 2 ** 20;

export interface RelayTarget {
  readonly isBlocked: boolean;
  send(message: ToCoordinator): void;
}

/** Lends one coordinator this node's transport, store and log. */
export class Relay {
  readonly #world: Surroundings;
  readonly #target: RelayTarget;
  readonly #subscriptions = new Map<number, () => void>();
  readonly #stopListening: () => void;
  #unreadBytes = 0;

  constructor(world: Surroundings, target: RelayTarget) {
    this.#world = world;
    this.#target = target;
    this.#stopListening = world.transport.onEvent((event) => {
      if (event.type !== 'no-listener' || !target.isBlocked) target.send({ type: 'transport-event', event });
    });
  }

  received(message: FromWorker): void {
    const { transport, store } = this.#world;
    if (message.type === 'publish') transport.publish(message.subject, message.data);
    else if (message.type === 'probe') transport.probe(message.subject);
    else if (message.type === 'subscribe') this.#subscribe(message.subscription, message.subject);
    else if (message.type === 'unsubscribe') this.#subscriptions.get(message.subscription)?.();
    else if (message.type === 'flush') this.#answer(message.request, transport.flush());
    else if (message.type === 'store')
      this.#answer(message.request, Reflect.apply(store[message.method], store, message.args));
    else if (message.type === 'log') this.#log(message.line);
  }

  close(): void {
    this.#stopListening();
    for (const unsubscribe of this.#subscriptions.values()) unsubscribe();
  }

  #subscribe(subscription: number, subject: string): void {
    const unsubscribe = this.#world.transport.subscribe(subject, (data) => {
      // An empty message is a probe, which the subscription itself answers.
      if (data.length === 0 && this.#target.isBlocked) return;
      this.#unreadBytes = this.#target.isBlocked ? this.#unreadBytes + data.length : 0;
      if (this.#unreadBytes > MOST_UNREAD_BYTES) return;
      this.#target.send({ type: 'message', subscription, data: Buffer.from(data) });
    });
    this.#subscriptions.set(subscription, () => this.#subscriptions.delete(subscription) && unsubscribe());
  }

  #answer(request: number, work: Promise<unknown>): void {
    void answerOf(work).then((answer) => this.#target.send({ type: 'answer', request, ...answer }));
  }

  #log(line: string): void {
    const { level, msg, nodeId, nodeName, ...facts } = JSON.parse(line);
    // This node's logger already has fields of those names.
    const about = nodeId === undefined ? {} : { peerNodeId: nodeId, peerNodeName: nodeName };
    this.#world.log[levels.labels[level] as 'info']({ ...facts, ...about }, '%s', msg);
  }
}
