import { GridError, SerialMap } from '@rekindle/core';
import { ChurningMap } from '../support/churning-map.js';

interface Listed {
  readonly serial: number;
  readonly outlet: { readonly id: string };
}

/** The runs under way on an origin. */
export class RunTable<TRun extends Listed> {
  readonly #bySerial = new SerialMap<TRun>();
  /** Only an id that a caller chose can clash. */
  readonly #byChosenId = new ChurningMap<string, TRun>();

  get size(): number {
    return this.#bySerial.size;
  }

  /** Oldest first. */
  all(): TRun[] {
    return this.#bySerial.values();
  }

  find(id: string): TRun | undefined {
    return this.#byChosenId.get(id) ?? this.all().find(({ outlet }) => outlet.id === id);
  }

  refuseIfTaken(id: string): void {
    if (!this.#byChosenId.get(id)) return;
    throw new GridError('TASK_ID_CONFLICT', `A task with the id "${id}" is already running here. Choose another id.`);
  }

  add(run: TRun, idWasChosen: boolean): void {
    this.#bySerial.add(run.serial, run);
    if (idWasChosen) this.#byChosenId.set(run.outlet.id, run);
  }

  remove(run: TRun): void {
    this.#bySerial.take(run.serial);
    if (this.#byChosenId.size > 0 && this.#byChosenId.get(run.outlet.id) === run)
      this.#byChosenId.delete(run.outlet.id);
  }
}
