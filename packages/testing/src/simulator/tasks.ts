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
  type JobFailure,
  type JobInput,
  type JobResult,
  type TaskDefinition,
} from '@rekindle/core';
import { delay } from '@rekindle/runtime';
import { alwaysFailover, backoffFailover, jobStealingFailover, neverFailover } from '@rekindle/spi';
import { fromPromise } from 'xstate';
import { type Cluster, HOME_TOPOLOGY } from './cluster.js';
import { argOf, BAD_VALUE, runJob, sharedOf, UNWANTED_VALUE } from './job-body.js';
import type { Ledger } from './ledger.js';
import type { LimitWatch } from './limit-watch.js';
import { causeMethodTrouble } from './method-trouble.js';
import { needsOf } from './resources.js';
import type { JobPlan, MethodTrouble, TaskPlan, TaskShape } from './scenario.js';
import type { SimulatedWorker } from './workers.js';

export interface SimulatedOutput {
  /** Each is `answer@serial`: what a serial run would give, and the execution that gave it. */
  readonly values: string[];
  readonly failures: readonly JobFailure[];
}

const SPLIT_PAUSE = 3;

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

/** A task class of the given shape. Its input is the id of a task in the scenario. */
export function defineSimulatedTask(
  shape: TaskShape,
  cluster: Cluster,
  ledgers: ReadonlyMap<string, Ledger>,
  limits: Pick<LimitWatch, 'run'>,
): TaskDefinition {
  ledgersOfThisRun = ledgers;
  const planOf = (id: string): TaskPlan => (ledgers.get(id) as Ledger).plan;
  const called = (method: MethodTrouble['method']): void => causeMethodTrouble(cluster, ledgers, method);
  const argsOf = (id: string): string[] => {
    called('split');
    return planOf(id).jobs.map((_, index) => argOf(planOf(id), index));
  };
  const jobPlanOf = (arg: string): JobPlan => {
    const [id = '', index] = arg.trimEnd().split('/');
    return (ledgers.get(id) as Ledger).jobPlan(Number(index));
  };
  const execute = (worker: SimulatedWorker, arg: string, job: JobContext) => {
    const ledger = ledgers.get(job.taskId) as Ledger;
    return limits.run(ledger.plan.options, job, worker, () => runJob(cluster, ledger, worker, arg, job));
  };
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
    fold(values: string[], value: string) {
      called('fold');
      return [...values, value.trimEnd()];
    },
    finish(values: string[], failures: JobFailure[]): SimulatedOutput {
      called('finish');
      return { values, failures };
    },
  };
  const reducing = {
    reduce: (values: string[], failures: JobFailure[]) =>
      folding.finish(
        values.map((value) => value.trimEnd()),
        failures,
      ),
  };

  const executing = {
    execute(this: SimulatedTask, arg: string, job: JobContext) {
      return execute(this.worker, arg, job);
    },
  };
  // An executor calls `setup` on the instance before its first job.
  const acting = {
    actor: fromPromise(async () => {}),
    setup(this: SimulatedTask) {
      const run = async ({ input }: { input: JobInput<string> }) => execute(this.worker, input.arg, input.job);
      Object.assign(this, { actor: fromPromise(run) });
    },
  };

  class SimulatedTask extends GridTask {
    declare readonly worker: SimulatedWorker;
  }
  Object.assign(
    SimulatedTask.prototype,
    sources[shape.source],
    shape.isActor ? acting : executing,
    shape.folds ? folding : reducing,
    shape.shares && { shared: (id: string) => sharedOf(planOf(id)) },
    shape.judges && {
      result({ value, arg }: JobResult) {
        if (value === UNWANTED_VALUE) return 'SKIP';
        if (value === BAD_VALUE) return 'FAILOVER';
        return value !== undefined && jobPlanOf(arg as string).isDecisive ? 'REDUCE' : undefined;
      },
    },
  );
  GridTaskName(shape.name)(SimulatedTask);
  if (cluster.scenario.hasResources && !shape.broadcasts)
    GridTaskOptions({ resources: (arg: string, attempt: number) => needsOf(jobPlanOf(arg), attempt) })(SimulatedTask);
  GridTaskDurable(shape.durable)(SimulatedTask);
  const topology = shape.topology === 'own' && { topologySpi: HOME_TOPOLOGY };
  GridTaskSpis({ failoverSpi: policyFor(shape), loadBalancingSpi: shape.balancer, ...topology })(SimulatedTask);
  return defineTask(SimulatedTask);
}
