import { SerialMap } from '@rekindle/core';
import { JOB_GATE_COUNT, type StartGate } from '../ipc/start-gates.js';
import type { HostedBatch } from './hosted-batch.js';

/** The batches that one executor has been sent and has not ended, with the ids and start gates that they use. */
export class BatchTable {
  readonly #batches = new SerialMap<HostedBatch>();
  /** Those that the node no longer waits for. */
  readonly #released = new Set<HostedBatch>();
  readonly #freeGates: StartGate[] = Array.from({ length: JOB_GATE_COUNT }, (_, cell) => ({ cell, first: 0 }));
  #lastId = 0;

  get size(): number {
    return this.#batches.size;
  }

  /** How many the node waits for. */
  get awaited(): number {
    return this.#batches.size - this.#released.size;
  }

  get lastId(): number {
    return this.#lastId;
  }

  get hasFreeGate(): boolean {
    return this.#freeGates.length > 0;
  }

  get(id: number): HostedBatch | undefined {
    return this.#batches.get(id);
  }

  all(): HostedBatch[] {
    return this.#batches.values();
  }

  /** All but those that were taken back before they started. */
  running(): HostedBatch[] {
    return this.all().filter((batch) => batch.isAbandoned || !this.#released.has(batch));
  }

  /** The names of the tasks whose jobs run here and have declared no needs. */
  plainTasks(): Set<string> {
    const tasks = this.all().flatMap((batch) => (!batch.isInSetup && batch.unreportedAt()?.task) || []);
    return new Set(tasks.filter(({ needs }) => !needs).map(({ name }) => name));
  }

  takeGate(): StartGate | undefined {
    return this.#freeGates.pop();
  }

  /** Its id must be `lastId + 1`. */
  add(batch: HostedBatch): void {
    this.#lastId = batch.id;
    this.#batches.add(batch.id, batch);
  }

  release(batch: HostedBatch): void {
    this.#released.add(batch);
  }

  delete(batch: HostedBatch, gate: StartGate | undefined, size: number): void {
    if (gate) this.#freeGates.push({ cell: gate.cell, first: (gate.first + size) | 0 });
    this.#batches.take(batch.id);
    if (this.#released.size > 0) this.#released.delete(batch);
  }
}
