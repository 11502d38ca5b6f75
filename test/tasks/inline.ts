import { once } from 'node:events';
import { type GridOptions, GridTask, type JobContext, type TaskClass } from 'rekindle';
import { testGrid } from '../support/grids.js';

/** An embedded grid whose jobs run in this process, so that a test can share variables with them. */
export function inlineGrid(tasks: TaskClass | TaskClass[], options: GridOptions = {}) {
  return testGrid({ tasks: [tasks].flat(), isolation: 'inline', ...options });
}

export const named = (...names: string[]) => names.map((name) => ({ name }));

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export function latch<TValue = void>() {
  let open!: (value: TValue) => void;
  const opened = new Promise<TValue>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export async function untilAborted({ signal }: JobContext): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}

/** A task with one job for each item of its input. `starts` has an entry for every run of `body`. */
export function taskOf(body: (arg: any, job: JobContext) => unknown) {
  const starts: JobContext[] = [];
  class Sample extends GridTask {
    split(items: any): Iterable<any> | AsyncIterable<any> {
      return items;
    }
    execute(arg: any, job: JobContext): any {
      starts.push(job);
      return body(arg, job);
    }
  }
  return { Task: Sample, starts };
}

export function raise(error: unknown): never {
  throw error;
}
