import type { SubtaskRecord } from './records.js';

/** The subtasks of a task's jobs that have not succeeded. They are the ones that may still be running. */
export class OpenSubtasks {
  readonly #byJob = new Map<number, Map<string, SubtaskRecord>>();
  #unstored: SubtaskRecord[] = [];

  constructor(stored: readonly SubtaskRecord[]) {
    for (const subtask of stored) this.add(subtask);
    this.#unstored = [];
  }

  get hasUnstored(): boolean {
    return this.#unstored.length > 0;
  }

  all(): SubtaskRecord[] {
    return [...this.#byJob.values()].flatMap((subtasks) => [...subtasks.values()]);
  }

  add(subtask: SubtaskRecord): void {
    const known = this.#byJob.get(subtask.index) ?? new Map<string, SubtaskRecord>();
    if (known.has(subtask.id)) return;
    this.#byJob.set(subtask.index, known.set(subtask.id, subtask));
    this.#unstored.push(subtask);
  }

  jobSucceeded(index: number): void {
    if (this.#byJob.size > 0) this.#byJob.delete(index);
  }

  takeUnstored(): SubtaskRecord[] | undefined {
    return this.hasUnstored ? this.#unstored.splice(0) : undefined;
  }
}
