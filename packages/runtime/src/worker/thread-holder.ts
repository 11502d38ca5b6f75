import { type AsyncLocalStorage, createHook } from 'node:async_hooks';

const NOBODY = 0;

/**
 * Keeps in `cell` the number of the job's batch, or of the task, whose code is on the main thread, so that the watchdog
 * can name one that blocks it. Returns the function that runs such code.
 */
export function trackThreadHolder<THolder>(
  current: AsyncLocalStorage<THolder>,
  cell: Int32Array,
  numberOf: (holder: THolder) => number,
): <TValue>(holder: THolder, body: () => TValue) => TValue {
  const outer: number[] = [];
  const enter = (holder: THolder | undefined): void => {
    outer.push(cell[0] as number);
    cell[0] = holder === undefined ? NOBODY : numberOf(holder);
  };
  const leave = (): void => {
    cell[0] = outer.pop() ?? NOBODY;
  };
  createHook({ before: () => enter(current.getStore()), after: leave }).enable();
  return (holder, body) => {
    enter(holder);
    try {
      return current.run(holder, body);
    } finally {
      leave();
    }
  };
}
