import { GridError } from '@rekindle/core';

interface Flags {
  /** This process runs jobs for a node. */
  isExecutor: boolean;
  /** How many task modules are being loaded for their exports. */
  loading: number;
  refusal?: GridError | undefined;
}

// On the global object, so that every copy of this package sees it and no subprocess inherits it.
const FLAGS = Symbol.for('rekindle.executor');
const holder = globalThis as { [FLAGS]?: Flags };
holder[FLAGS] ??= { isExecutor: false, loading: 0 };
const flags = holder[FLAGS];

/** The working directory when this package was loaded, before the application is likely to have changed it. */
export const FIRST_DIRECTORY = process.cwd();

/**
 * Whether Rekindle has loaded this module for its tasks, as every executor does. A module that both
 * defines tasks and starts a grid tests this.
 */
export function inExecutor(): boolean {
  return flags.isExecutor || flags.loading > 0;
}

export function enterExecutor(): void {
  flags.isExecutor = true;
}

/** Rejects if the module tries to start a grid, even if it catches that error. */
export async function loadedForTasks<TTasks>(load: () => Promise<TTasks>): Promise<TTasks> {
  flags.loading++;
  flags.refusal = undefined;
  const tasks = await load().finally(() => flags.loading--);
  if (flags.refusal) throw flags.refusal;
  return tasks;
}

export function refuseGridWhileLoading(): void {
  if (flags.loading > 0) refuse();
}

/** Every executor loads the task module, so one that started a node would start executors without end. */
export function refuseNodeInsideExecutor(): void {
  if (flags.isExecutor) refuse();
}

function refuse(): never {
  flags.refusal = new GridError(
    'MODULE_FAILED',
    'The task module calls startGrid() when it is loaded, and every executor loads it. ' +
      'Move the tasks to a module of their own, or put the call inside "if (!inExecutor())".',
  );
  throw flags.refusal;
}
