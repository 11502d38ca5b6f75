import { GridError } from '@rekindle/core';
import { SerialMap } from '../support/serial-map.js';
import type { TaskRun } from './task-run.js';

/** The runs under way on an origin. */
export class RunTable {
  readonly #bySerial = new SerialMap<TaskRun>();
  /** Only an id that a caller chose can clash. */
  readonly #chosenIds = new Set<string>();

  /** Oldest first. */
  all(): TaskRun[] {
    return this.#bySerial.values();
  }

  find(id: string): TaskRun | undefined {
    return this.all().find((run) => run.id === id);
  }

  refuseIfTaken(id: string): void {
    if (!this.#chosenIds.has(id)) return;
    throw new GridError('TASK_ID_CONFLICT', `A task with the id "${id}" is already running here. Choose another id.`);
  }

  add(run: TaskRun, idWasChosen: boolean): void {
    this.#bySerial.add(run.serial, run);
    if (idWasChosen) this.#chosenIds.add(run.id);
  }

  remove(run: TaskRun): void {
    this.#bySerial.take(run.serial);
    if (this.#chosenIds.size > 0) this.#chosenIds.delete(run.id);
  }
}
