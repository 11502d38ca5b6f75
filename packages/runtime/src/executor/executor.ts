import { type GridNode, messageOf, SerialMap } from '@rekindle/core';
import { type MessageOf, type Sealed, unseal, unsealThrown } from '@rekindle/protocol';
import type { ToExecutor } from '../ipc/executor-messages.js';
import { BATCH_GATE, pass, shut } from '../ipc/start-gates.js';
import type { ToWorker } from '../ipc/worker-messages.js';
import { PendingCalls } from '../support/calls.js';
import type { Program, WorkerHost } from './program.js';
import { type BatchServices, RunningBatch } from './running-batch.js';
import { TaskInstances } from './task-instances.js';

/** Runs jobs, and holds what they share: each task's instance and each run's shared data. */
export class Executor implements Program, BatchServices {
  readonly node: GridNode;
  readonly host: WorkerHost;
  readonly instances: TaskInstances;
  readonly calls = new PendingCalls<unknown>();
  readonly #batches = new SerialMap<RunningBatch>();
  readonly #shared = new Map<number, { sealed: Sealed } | { value: unknown }>();
  readonly #dueReports: (() => void)[] = [];
  /** The batch that has the process to itself. */
  #reservedBy: number | undefined;
  /** How many messages wait their turn behind a batch that has yet to start. */
  #deferred = 0;
  #halted = false;

  constructor(node: GridNode, host: WorkerHost) {
    this.node = node;
    this.host = host;
    this.instances = new TaskInstances(host.tasks, host.clock);
  }

  receive(message: ToWorker): void {
    if (this.#deferred === 0 && (message.type !== 'run' || this.#batches.size === 0)) {
      this.#handle(message);
      return;
    }
    // A new batch may block the thread, so the jobs that have just finished are reported first.
    this.#deferred++;
    this.host.soon(() => {
      this.#deferred--;
      this.#sendDueReports();
      this.#handle(message);
    });
  }

  halt(): void {
    this.#halted = true;
    for (const batch of this.#batches.values()) batch.halt();
  }

  /** Call it as the process exits. */
  cutShort(): void {
    for (const batch of this.#batches.values()) batch.cutShort();
  }

  sharedData(key: number | undefined): unknown {
    const entry = key === undefined ? undefined : this.#shared.get(key);
    if (!entry || 'value' in entry) return entry?.value;
    const value = unseal(entry.sealed);
    this.#shared.set(key as number, { value });
    return value;
  }

  reserve(batch: number): boolean {
    if (this.#batches.size > 1) return false;
    if (this.#reservedBy !== batch) this.host.send({ type: 'reserved', batch });
    this.#reservedBy = batch;
    return true;
  }

  reportSoon(report: () => void): void {
    if (this.#dueReports.push(report) === 1) this.host.soon(this.#sendDueReports);
  }

  ended(batch: number): void {
    this.#batches.take(batch);
    if (this.#reservedBy === batch) this.#reservedBy = undefined;
  }

  readonly #sendDueReports = (): void => {
    for (const report of this.#dueReports.splice(0)) report();
  };

  #handle(message: ToWorker): void {
    if (this.#halted) return;
    if (message.type === 'run') this.#run(message);
    else if (message.type === 'abort') this.#batches.get(message.batch)?.abort(unsealThrown(message.reason));
    else if (message.type === 'kill-subprocesses') this.#batches.get(message.batch)?.killSubprocesses();
    else if (message.type === 'ping')
      this.host.send({ type: 'pong', isOnlyWaiting: this.host.hasOnlyWaited?.() ?? false });
    else if (message.type === 'shared') this.#shared.set(message.key, { sealed: message.value });
    else if (message.type === 'forget-shared') this.#shared.delete(message.key);
    else if (message.type === 'answer') this.calls.answer(message.request, message);
    else if (message.type === 'stop') void this.#tearDown();
  }

  #run(order: MessageOf<ToExecutor, 'run'>): void {
    const { gates } = this.host;
    if (pass(gates, BATCH_GATE, order.batch) && this.#reservedBy === undefined) {
      const batch = new RunningBatch(this, order);
      this.#batches.add(order.batch, batch);
      void batch.run();
      return;
    }
    if (order.gate) shut(gates, order.gate, order.size);
    this.host.send({ type: 'declined', batch: order.batch });
  }

  async #tearDown(): Promise<void> {
    await this.instances.tearDown((name, error) =>
      this.host.send({ type: 'teardown-failed', name, reason: messageOf(error) }),
    );
    this.host.exit();
  }
}
