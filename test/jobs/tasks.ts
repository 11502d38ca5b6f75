import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GridTask, type JobContext, JobFailoverError, type JobFailure, type JobInput } from 'rekindle';
import { createMachine, fromCallback, fromPromise } from 'xstate';
import { gate, mark } from '../support/trail.js';

export interface Script {
  readonly trail: string;
  readonly does: keyof typeof BEHAVIOURS;
  /** First starts a shell, which starts a process of its own. */
  readonly spawns?: boolean;
}

const BEHAVIOURS = {
  finish: () => {},
  nap: () => sleep(300),
  wait: (trail: string, job: JobContext) => gate(trail, 'gate', job.signal),
  'ignore the signal': (trail: string) => gate(trail, 'never'),
  spin: () => {
    for (;;);
  },
  throw: () => {
    throw Object.assign(new Error('bad row'), { code: 'E_ROW' });
  },
  exit: () => process.exit(7),
};

/** Runs one job for each script. Each gives its index. */
export class Scripted extends GridTask {
  split(scripts: Script[]) {
    return scripts;
  }
  async execute({ trail, does, spawns }: Script, job: JobContext) {
    job.signal.addEventListener('abort', () => mark(trail, job, 'abort', job.signal.reason.code));
    const pids = [];
    if (spawns) {
      const shell = spawn('sh', ['-c', 'sleep 120 & echo $!; wait']);
      pids.push(shell.pid, Number(await once(shell.stdout, 'data')));
    }
    mark(trail, job, 'start', pids);
    await BEHAVIOURS[does](trail, job);
    return job.index;
  }
}

export class Summary extends Scripted {
  reduce(values: number[], failures: readonly JobFailure[]) {
    return { values, failed: failures.map(({ index }) => index) };
  }
}

export class FoldedSummary extends Scripted {
  initial() {
    return [] as number[];
  }
  fold(values: number[], value: number) {
    return [...values, value];
  }
  finish(values: number[], failures: readonly JobFailure[]) {
    return { values, failed: failures.map(({ index }) => index) };
  }
}

class Counted extends GridTask {
  *split(count: number) {
    for (let index = 0; index < count; index++) yield index;
  }
}

const leaked: unknown[] = [];

export class Leaky extends Counted {
  execute() {
    leaked.push(new Array(2 ** 18).fill(0.5));
    return { pid: process.pid, heapMiB: process.memoryUsage().heapUsed / 2 ** 20 };
  }
}

export class FailsOnBrokenNodes extends Counted {
  async execute(_: number, job: JobContext) {
    if (job.node.attributes.broken) throw new JobFailoverError('the disk is full');
    await sleep(20);
    return job.node.name;
  }
}

/** Tiny jobs, of which the one that is given a trail blocks its thread until the gate opens. */
export class OneLongJob extends GridTask {
  *split({ trail, count, long }: { trail: string; count: number; long: number }) {
    for (let index = 0; index < count; index++) yield index === long ? trail : undefined;
  }
  execute(trail: string | undefined, job: JobContext) {
    if (trail) {
      mark(trail, job);
      while (!existsSync(join(trail, 'gate'))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
    return job.index;
  }
}

/** A machine that fails while a ticker that it invoked is running. */
export class FailsWhileTicking extends GridTask {
  split(trail: string) {
    return [trail];
  }
  actor = createMachine({
    types: {} as { input: JobInput<string>; context: JobInput<string> },
    context: ({ input }) => input,
    invoke: [
      {
        src: fromCallback<never, JobInput<string>>(({ input: { arg, job } }) => {
          const timer = setInterval(() => mark(arg, job, 'tick'), 10);
          return () => clearInterval(timer);
        }),
        input: ({ context }) => context,
      },
      {
        src: fromPromise<never, string>(({ input }) => gate(input).then(BEHAVIOURS.throw)),
        input: ({ context }) => context.arg,
        onDone: '.done',
      },
    ],
    initial: 'working',
    states: { working: {}, done: { type: 'final' } },
  });
}

/** Runs the scripts as a subtask. */
export class Parent extends GridTask {
  split(scripts: Script[]) {
    return [scripts];
  }
  execute(scripts: Script[], job: JobContext) {
    return job.execute(Scripted, scripts);
  }
}

/** Counts the leaves of a binary tree of subtasks. */
export class Tree extends GridTask {
  split(depth: number) {
    return [depth - 1, depth - 1];
  }
  async execute(depth: number, job: JobContext): Promise<number> {
    return depth === 0 ? 1 : job.execute(Tree, depth);
  }
  reduce(values: number[]): number {
    return values.reduce((sum, value) => sum + value);
  }
}

export class Bottomless extends Counted {
  execute(_: number, job: JobContext): Promise<unknown> {
    return job.execute(Bottomless, 1);
  }
}

class Hidden extends Leaky {}

export class CallsHidden extends Counted {
  execute(_: number, job: JobContext) {
    return job.execute(Hidden, 1);
  }
}
