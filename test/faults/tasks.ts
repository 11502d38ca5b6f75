import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type GridNode, GridTask, GridTaskSpis, type JobContext, JobFailoverError } from 'rekindle';
import { gate, mark } from '../support/trail.js';

/** One job for each name in `on`, placed on the node of that name. */
interface Placed {
  trail: string;
  on: string[];
}

abstract class PlacedTask<TMore = unknown> extends GridTask {
  *map(input: Placed & TMore, nodes: readonly GridNode[]) {
    for (const name of input.on) yield { arg: input, node: nodes.find((node) => node.name === name) as GridNode };
  }
}

function begin(trail: string, job: JobContext) {
  mark(trail, job, 'start', job.taskId);
  job.signal.addEventListener('abort', () => mark(trail, job, 'abort', job.taskId));
}

const whoRan = ({ index, attempt, node }: JobContext) => ({ index, attempt, node: node.name });

/** A first attempt waits for the gate `gate`, and a later one for `retry`. */
async function hold(trail: string, job: JobContext) {
  begin(trail, job);
  await gate(trail, job.attempt === 1 ? 'gate' : 'retry', job.signal);
  mark(trail, job, 'end', job.taskId);
  return whoRan(job);
}

export class Held extends PlacedTask {
  execute({ trail }: Placed, job: JobContext) {
    return hold(trail, job);
  }
}

@GridTaskSpis({ failoverSpi: 'never' })
export class HeldOnce extends Held {}

/** Adds up 1 to 100, ten numbers to a job. It lists values as they arrive, so a second count would show. */
export class HeldSum extends PlacedTask {
  async execute({ trail }: Placed, job: JobContext) {
    return { ...(await hold(trail, job)), sum: job.index * 100 + 55 };
  }
  initial() {
    return { total: 0, seen: [] as object[] };
  }
  fold({ total, seen }: { total: number; seen: object[] }, { sum, ...who }: { sum: number }) {
    return { total: total + sum, seen: [...seen, who] };
  }
}

/** Short jobs without end, until the gate `enough` opens. */
export class Flow extends GridTask {
  yielded = 0;
  *split(trail: string) {
    for (; !existsSync(join(trail, 'enough')); this.yielded++) yield trail;
  }
  async execute(trail: string, job: JobContext) {
    mark(trail, job, 'flow', job.taskId);
    await setTimeout(20);
    return job.index;
  }
  reduce(values: number[]) {
    return { yielded: this.yielded, values };
  }
}

@GridTaskSpis({ failoverSpi: 'never' })
export class FlowOnce extends Flow {}

function spin(ms: number) {
  // The lowest priority leaves the cores to other tests.
  setPriority(constants.priority.PRIORITY_LOW);
  try {
    // Linux may first share them out among sessions, and an executor has a session of its own.
    writeFileSync('/proc/self/autogroup', '10');
  } catch {}
  for (const end = Date.now() + ms; Date.now() < end; );
}

export class Spin extends PlacedTask<{ ms: number }> {
  execute({ trail, ms }: Placed & { ms: number }, job: JobContext) {
    begin(trail, job);
    spin(ms);
    return whoRan(job);
  }
}

/** Spins beside a shell whose own child spins too. Both give up in the end, in case nothing kills them. */
export class SpinWithFamily extends PlacedTask {
  async execute({ trail }: Placed, job: JobContext) {
    const script = 'os.setPriority(19); for (const end = Date.now() + 40000; Date.now() < end; );';
    const shell = spawn('sh', ['-c', '"$0" -e "$1" & echo $!; wait', process.execPath, script]);
    const [spinner] = await once(shell.stdout, 'data');
    mark(trail, job, 'start', [process.pid, shell.pid, Number(String(spinner))]);
    spin(40_000);
  }
}

/** Neither ends nor heeds its signal. */
export class Deaf extends PlacedTask {
  execute({ trail }: Placed, job: JobContext) {
    begin(trail, job);
    return new Promise<never>(() => {});
  }
}

/** Once the gate opens, its first attempt asks to be moved. */
export class FailsOnce extends PlacedTask {
  async execute({ trail }: Placed, job: JobContext) {
    const who = await hold(trail, job);
    if (job.attempt === 1) throw new JobFailoverError('Try another node.');
    return who;
  }
}

/** `count` jobs that each wait `ms`, and say when they began and ended. */
export class Timed extends GridTask {
  split({ count, ms }: { count: number; ms: number }) {
    return Array<number>(count).fill(ms);
  }
  async execute(ms: number) {
    const began = performance.now();
    await setTimeout(ms);
    return { began, ended: performance.now() };
  }
}

/** One job for each size in `args`, which is sent that many bytes and gives `valueBytes` back. */
export class Transfer extends GridTask {
  *split({ args, valueBytes = 0 }: { args: number[]; valueBytes?: number }) {
    for (const size of args) yield { bytes: Buffer.alloc(size), valueBytes };
  }
  execute({ valueBytes }: { valueBytes: number }) {
    return Buffer.alloc(valueBytes);
  }
  reduce(values: Uint8Array[]) {
    return values.map(({ length }) => length);
  }
}
