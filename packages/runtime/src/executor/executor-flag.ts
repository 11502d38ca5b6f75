import { GridError } from '@rekindle/core';

interface ExecutorFlag {
  loading: boolean;
  refusal?: GridError;
}

// On the global object, so that every copy of this package sees it and no subprocess inherits it.
const FLAG = Symbol.for('rekindle.executor');
const holder = globalThis as { [FLAG]?: ExecutorFlag };

/** Whether this process runs jobs for a node. A module that both defines tasks and starts a grid tests this. */
export function inExecutor(): boolean {
  return holder[FLAG] !== undefined;
}

export function enterExecutor(): void {
  holder[FLAG] = { loading: true };
}

/** Throws if the module tried to start a grid, even if it caught the error. */
export function finishLoading(): void {
  const flag = holder[FLAG] as ExecutorFlag;
  flag.loading = false;
  if (flag.refusal) throw flag.refusal;
}

/** Every executor loads the task module, so one that starts a grid would start executors without end. */
export function refuseGridInsideExecutor(servesTasks: boolean): void {
  const flag = holder[FLAG];
  if (!flag || !(flag.loading || servesTasks)) return;
  flag.refusal = new GridError(
    'MODULE_FAILED',
    'The task module calls startGrid() when it is loaded, and every executor loads it. ' +
      'Move the tasks to a module of their own, or put the call inside "if (!inExecutor())".',
  );
  throw flag.refusal;
}
