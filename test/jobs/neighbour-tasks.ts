import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GridTask, type JobContext, type JobResult } from 'rekindle';
import { gate, mark } from '../support/trail.js';

function block(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Runs callbacks from a timer that belongs to no job, as a connection pool does. */
const callbacks: (() => void)[] = [];
setInterval(() => callbacks.shift()?.(), 10).unref();

const ACTS = {
  nothing: () => {},
  nap: () => sleep(400),
  wait: (trail: string, job: JobContext) => gate(trail, 'release', job.signal),
  idle: (_: string, { signal }: JobContext) => once(signal, 'abort'),
  /** Its first attempt never ends by itself. */
  'wait once': (trail: string, job: JobContext) => job.attempt === 1 && gate(trail, 'never', job.signal),
  'ignore the signal': () => sleep(2 ** 30),
  'ignore the signal, with an orphan': async (trail: string, job: JobContext) => {
    const shell = spawn('sh', ['-c', 'sleep 120 >/dev/null 2>&1 & echo $!']);
    const [[pid]] = await Promise.all([once(shell.stdout, 'data'), once(shell, 'exit')]);
    mark(trail, job, 'spawned', Number(pid));
    await sleep(2 ** 30);
  },
  'reject when aborted': (_: string, { signal }: JobContext) => {
    void sleep(2 ** 30, undefined, { signal });
    return once(signal, 'abort');
  },
  block: () => block(Number.POSITIVE_INFINITY),
  'block after an await': () => sleep(20).then(() => block(Number.POSITIVE_INFINITY)),
  'block in a callback': () => new Promise(() => callbacks.push(() => block(Number.POSITIVE_INFINITY))),
  'block for a while': () => block(2000),
  'block until released': (trail: string) => {
    while (!existsSync(join(trail, 'release'))) block(5);
  },
  'die once': (trail: string, job: JobContext) =>
    job.attempt === 1 && gate(trail).then(() => process.kill(process.pid, 'SIGKILL')),
  die: (trail: string) => gate(trail).then(() => process.kill(process.pid, 'SIGKILL')),
  exit: (trail: string) => gate(trail).then(() => process.exit(7)),
};

export type Act = keyof typeof ACTS;

export interface Plan {
  readonly trail: string;
  readonly acts: readonly Act[];
}

/** Runs one job for each act. Each gives its index. */
export class Acts extends GridTask {
  split({ trail, acts }: Plan) {
    return acts.map((act) => ({ trail, act }));
  }
  async execute({ trail, act }: { trail: string; act: Act }, job: JobContext) {
    mark(trail, job);
    await ACTS[act](trail, job);
    return job.index;
  }
}

/** Drops every job whose failure it is shown. */
export class Intolerant extends Acts {
  result({ error }: JobResult) {
    return error ? 'SKIP' : 'WAIT';
  }
}

/** Waits for a subtask whose jobs time out. */
export class Parent extends GridTask {
  split(plan: Plan) {
    return [plan];
  }
  execute(plan: Plan, job: JobContext) {
    mark(plan.trail, job, 'parent');
    return job.execute(Acts, plan, { jobTimeout: 200, partialResults: true });
  }
}

/** The first executor to set it up never finishes doing so. */
export class HangsInSetup extends Acts {
  async setup() {
    try {
      openSync(join(String(process.env.SETUP_TRAIL), 'first'), 'wx');
    } catch {
      return;
    }
    await ACTS[process.env.SETUP_ACT as 'block']();
  }
}

export class SlowSetup extends Acts {
  setup() {
    return gate(String(process.env.SETUP_TRAIL), 'set up');
  }
}

function processState() {
  const { JOB_SETTING, PATH } = { ...process.env };
  return { cwd: process.cwd(), umask: process.umask(), hour: new Date(0).getHours(), JOB_SETTING, PATH };
}

const CHANGES = {
  nothing: () => {},
  directory: (trail: string) => process.chdir(trail),
  umask: () => process.umask(0o277),
  'time zone': () => Object.assign(process.env, { TZ: 'Pacific/Kiritimati' }),
  variables: () => {
    process.env.JOB_SETTING = 'mine';
    delete process.env.PATH;
  },
  'variables, by importing a module': () => import(`data:text/javascript,${'process.env.JOB_SETTING = "module"'}`),
};

export type Change = keyof typeof CHANGES;

/** Makes a change, waits for the gate, and gives the state of its process. */
export class Changes extends GridTask {
  split({ trail, changes }: { trail: string; changes: readonly Change[] }) {
    return changes.map((change) => ({ trail, change }));
  }
  async execute({ trail, change }: { trail: string; change: Change }, job: JobContext) {
    await CHANGES[change](trail);
    mark(trail, job);
    await gate(trail);
    return processState();
  }
}
