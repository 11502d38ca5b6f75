import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import {
  GridTask,
  GridTaskDurable,
  GridTaskSpis,
  type JobContext,
  JobFailoverError,
  type JobResult,
  type TaskOptions,
} from 'rekindle';
import { fromPromise } from 'xstate';
import { type Plan, type Step, stepsOf, takeStep } from './tasks.js';

export { Numbers } from './tasks.js';

const outage = process.env.OUTAGE_FILE;
if (outage && existsSync(outage)) throw new Error('the database is down');

const pause = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

const HARMS = {
  exit: () => process.exit(3),
  kill: () => process.kill(process.pid, 'SIGKILL'),
  throwLater: () =>
    new Promise(() => {
      setTimeout(() => {
        throw new Error('nobody catches this');
      });
    }),
  hoard() {
    for (const kept = []; ; ) kept.push(new Array(2 ** 20).fill(kept.length));
  },
  block: () => pause(Number.POSITIVE_INFINITY),
  blockLater: () => setImmediate().then(HARMS.block),
  async spin() {
    for (;;) await 0;
  },
  blockUntilOpened(trail: string) {
    while (!existsSync(join(trail, 'gate'))) pause(5);
  },
};

export interface Harm {
  trail: string;
  where: 'shared' | 'split' | 'result' | 'fold' | 'finish' | 'reduce' | 'policy';
  how: keyof typeof HARMS;
}

function reach(place: Harm['where'], { trail, where, how }: Harm): unknown {
  if (place !== where || existsSync(join(trail, 'mended'))) return undefined;
  appendFileSync(join(trail, 'marks'), `${JSON.stringify({ event: where, pid: process.pid })}\n`);
  return HARMS[how](trail);
}

const policy = fromPromise(async ({ input }: any) => {
  await reach('policy', input.jobResult.arg);
  return input.getBalancedNode(input.topology);
});

/** Does harm in one of the methods that its owner runs. */
@GridTaskSpis({ failoverSpi: policy })
class Harmful extends GridTask {
  async shared(harm: Harm) {
    await reach('shared', harm);
  }
  async *split(harm: Harm) {
    await reach('split', harm);
    yield harm;
  }
  execute(harm: Harm, job: JobContext) {
    if (harm.where === 'policy' && job.attempt === 1) throw new JobFailoverError('Ask the policy.');
    return harm;
  }
  override result(result: JobResult) {
    reach('result', result.arg as Harm);
    return super.result(result);
  }
}

export class OrdinaryCulprit extends Harmful {
  async reduce([harm]: Harm[]) {
    await reach('reduce', harm);
    return 'reduced';
  }
}

@GridTaskDurable()
export class Culprit extends OrdinaryCulprit {}

@GridTaskDurable()
export class FoldingCulprit extends Harmful {
  initial(harm: Harm) {
    return harm;
  }
  fold(harm: Harm) {
    reach('fold', harm);
    return harm;
  }
  async finish(harm: Harm) {
    await reach('finish', harm);
  }
}

export class Ordinary extends GridTask {
  split(plan: Plan) {
    return stepsOf(plan);
  }
  execute(step: Step, job: JobContext) {
    return takeStep(step, job);
  }
}

@GridTaskSpis({ failoverSpi: 'never' })
export class OrdinaryOnce extends Ordinary {}

@GridTaskDurable()
export class Stored extends Ordinary {}

const SUBTASKS = { OrdinaryCulprit, Culprit, Ordinary, OrdinaryOnce, Stored };

/** Fails if its own job is charged with anything. */
@GridTaskSpis({ failoverSpi: 'never' })
export class Parent extends GridTask {
  execute([name, input, options]: [keyof typeof SUBTASKS, any, TaskOptions?], job: JobContext) {
    return job.execute(SUBTASKS[name] as any, input, options);
  }
}
