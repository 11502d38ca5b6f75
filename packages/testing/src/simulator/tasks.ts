import {
  defineTask,
  type FailoverInput,
  type FailoverSpi,
  type GridNode,
  GridTask,
  GridTaskDurable,
  GridTaskName,
  GridTaskOptions,
  GridTaskSpis,
  type JobContext,
  JobFailoverError,
  type JobFailure,
  type JobResult,
  type TaskDefinition,
} from '@rekindle/core';
import { delay, ignore } from '@rekindle/runtime';
import { alwaysFailover, backoffFailover, jobStealingFailover, neverFailover } from '@rekindle/spi';
import type { Cluster } from './cluster.js';
import type { Ledger } from './ledger.js';
import type { LimitWatch } from './limit-watch.js';
import { needsOf } from './resources.js';
import type { TaskPlan, TaskShape } from './scenario.js';
import { runSubtask } from './subtask.js';
import type { Execution } from './task-record.js';
import type { SimulatedWorker } from './workers.js';

export interface SimulatedOutput {
  /** Each is `answer@serial`: what a serial run would give, and the execution that gave it. */
  readonly values: string[];
  readonly failures: readonly JobFailure[];
}

const BAD_VALUE = 'bad';
const UNWANTED_VALUE = 'unwanted';
const FOR_EVER = 1e9;
const SPLIT_PAUSE = 3;

const argOf = ({ id, padding }: TaskPlan, index: number): string => `${id}/${index}`.padEnd(padding);
const sharedOf = ({ id, shape }: TaskPlan): string | undefined => (shape.shares ? `shared by ${id}` : undefined);
const answerFor = (arg: string, shared: unknown): string => `${arg.trimEnd()}+${shared}`;

/** What the job gives when it is simply called. */
export function serialAnswer(plan: TaskPlan, index: number): string {
  return answerFor(argOf(plan, index), sharedOf(plan));
}

const POLICIES = new Map<string, FailoverSpi>();

/** Policies keep no state, and building a machine is slow, so runs share them. */
function policyFor({ policy, maximumFailoverAttempts, maximumNodeLosses }: TaskShape): FailoverSpi {
  const allowances = { maximumFailoverAttempts, maximumNodeLosses };
  const key = JSON.stringify([policy, allowances]);
  const make = {
    always: alwaysFailover,
    never: neverFailover,
    stealing: jobStealingFailover,
    backoff: () => backoffFailover({ ...allowances, initialDelay: 10, maximumDelay: 80 }),
  }[policy];
  if (!POLICIES.has(key)) POLICIES.set(key, overheard(make(allowances)));
  return POLICIES.get(key) as FailoverSpi;
}

let ledgersOfThisRun: ReadonlyMap<string, Ledger>;

function overheard(policy: FailoverSpi): FailoverSpi {
  return Object.assign(Object.create(policy), {
    getInitialSnapshot(scope: never, input: FailoverInput) {
      ledgersOfThisRun.get(input.task.id)?.questions.push(input);
      return policy.getInitialSnapshot(scope, input);
    },
  });
}

/** A job's body, which does as its plan says. */
function runJob({ story, resources }: Cluster, ledger: Ledger, worker: SimulatedWorker, arg: string, job: JobContext) {
  const { ms, checkpoints, heedsSignal, awaitsSubtask, isSkipped, troubledAttempts, ...plan } = ledger.jobPlan(
    job.index,
  );
  const trouble = job.attempt <= troubledAttempts && !ledger.isMended ? plan.trouble : undefined;
  const execution: Execution = ledger.attempts.bodyStarted(job, worker);
  const answer = answerFor(arg, job.shared);
  const { needs = {} } = plan;
  const hold = () => resources.started({ worker, needs, signal: job.signal });
  let release = hold();

  const work = (time: number): Promise<void> =>
    new Promise((resolve, reject) => {
      const timer = worker.process.setTimeout(resolve, time);
      const abort = (): void => {
        if (!heedsSignal) return;
        worker.process.clearTimeout(timer);
        reject(job.signal.reason);
      };
      if (job.signal.aborted) abort();
      else job.signal.onabort = abort;
    });

  const finish = (): string | Promise<string> => {
    if (trouble === 'fatal') throw Object.assign(new Error('The job is broken.'), { code: 'FATAL' });
    if (trouble === 'failover') throw new JobFailoverError('Try elsewhere.');
    if (trouble === 'crash') worker.crash();
    if (trouble === 'crash' || trouble === 'hang') return work(FOR_EVER).then(() => BAD_VALUE);
    if (trouble === 'bad-value') {
      ledger.stages.gaveBadValue(job);
      return BAD_VALUE;
    }
    execution.hasValue = !job.signal.aborted;
    const value = isSkipped ? UNWANTED_VALUE : `${answer}@${execution.serial}`.padEnd(ledger.plan.padding);
    ledger.bodyReturned?.(execution, value);
    return value;
  };

  if (ms === 0 && trouble !== 'hang') {
    release();
    return finish();
  }
  if (!heedsSignal || checkpoints > 0 || awaitsSubtask) {
    job.signal.addEventListener('abort', () => {
      worker.machine.hadStubbornJob = true;
    });
  }
  return (async () => {
    if (awaitsSubtask) {
      release();
      await runSubtask(job, story, ledger);
      // A job that needs only its one slot takes that back at once, whether or not one is free.
      release = Object.keys(needs).length > 0 && !job.signal.aborted ? hold() : ignore;
    }
    if (checkpoints === 0) await work(ms);
    for (let step = checkpoints && (await ledger.load(job)); step < checkpoints; step++) {
      await work(ms);
      await ledger.save(job, execution, step + 1);
    }
    return finish();
  })().finally(() => release());
}

/** A task class of the given shape. Its input is the id of a task in the scenario. */
export function defineSimulatedTask(
  shape: TaskShape,
  cluster: Cluster,
  ledgers: ReadonlyMap<string, Ledger>,
  limits: Pick<LimitWatch, 'run'>,
): TaskDefinition {
  ledgersOfThisRun = ledgers;
  const planOf = (id: string): TaskPlan => (ledgers.get(id) as Ledger).plan;
  const argsOf = (id: string): string[] => planOf(id).jobs.map((_, index) => argOf(planOf(id), index));
  const sources = {
    array: { split: argsOf },
    generator: { split: (id: string) => argsOf(id).values() },
    async: {
      async *split(id: string) {
        for (const [index, arg] of argsOf(id).entries()) {
          if (index % 3 === 1) await delay(cluster.clock, SPLIT_PAUSE);
          yield arg;
        }
      },
    },
    // Most jobs go to one node, which gives the others something to steal.
    map: {
      map: (id: string, nodes: GridNode[]) =>
        argsOf(id).map((arg, index) => ({ arg, node: nodes[index % 4 === 3 ? index % nodes.length : 0] })),
    },
  };
  const folding = {
    initial: () => [],
    fold: (values: string[], value: string) => [...values, value.trimEnd()],
    finish: (values: string[], failures: JobFailure[]): SimulatedOutput => ({ values, failures }),
  };
  const reducing = {
    reduce: (values: string[], failures: JobFailure[]) =>
      folding.finish(
        values.map((value) => value.trimEnd()),
        failures,
      ),
  };

  class SimulatedTask extends GridTask {
    declare readonly worker: SimulatedWorker;

    execute(arg: string, job: JobContext) {
      const ledger = ledgers.get(job.taskId) as Ledger;
      return limits.run(ledger.plan.options, job, this.worker, () => runJob(cluster, ledger, this.worker, arg, job));
    }
  }
  Object.assign(
    SimulatedTask.prototype,
    sources[shape.source],
    shape.folds ? folding : reducing,
    shape.shares && { shared: (id: string) => sharedOf(planOf(id)) },
    shape.judges && {
      result: ({ value }: JobResult) =>
        value === UNWANTED_VALUE ? 'SKIP' : value === BAD_VALUE ? 'FAILOVER' : undefined,
    },
  );
  GridTaskName(shape.name)(SimulatedTask);
  if (cluster.scenario.hasResources) {
    const resources = (arg: string, attempt: number) => {
      const [id = '', index] = arg.trimEnd().split('/');
      return needsOf((ledgers.get(id) as Ledger).jobPlan(Number(index)), attempt);
    };
    GridTaskOptions({ resources })(SimulatedTask);
  }
  GridTaskDurable(shape.durable)(SimulatedTask);
  GridTaskSpis({ failoverSpi: policyFor(shape), loadBalancingSpi: shape.balancer })(SimulatedTask);
  return defineTask(SimulatedTask);
}
