import type { TaskEvent } from '@rekindle/core';
import type { Cluster } from './cluster.js';
import type { TaskPlan } from './scenario.js';
import type { Owner } from './task-record.js';

type Failure = Extract<TaskEvent, { type: 'job.failed' }>;

/** The jobs that a scenario's endless tasks and subtasks may add to those that share a process. */
const UNPLANNED_JOBS = 16;

const halvings = (suspects: number): number => Math.ceil(Math.log2(suspects));

/** Bounds how often one task, and each of its jobs, starts again because of what shares a process with it. */
export class Bystanders {
  readonly #plan: TaskPlan;
  readonly #cluster: Cluster;
  #runs = 0;

  constructor(plan: TaskPlan, cluster: Cluster) {
    this.#plan = plan;
    this.#cluster = cluster;
  }

  runStarted({ run }: Owner): void {
    const { story, scenario } = this.#cluster;
    const { id, methodTrouble, retriesAfter = [] } = this.#plan;
    const interruptions = new Map<number, number>();
    run.outlet.events.on('job.failed', (failure) => this.#failed(failure, interruptions));

    // A fault, a retry or a block may each move the task to where the search for the culprit begins again.
    const moves = Object.entries(story.counts).filter(([what]) => /^(fault|blocking method)/.test(what));
    const searches = moves.reduce((sum, [, count]) => sum + count, 1 + retriesAfter.length);
    if (++this.#runs > searches * (1 + halvings(scenario.tasks.length + UNPLANNED_JOBS)) && !methodTrouble)
      story.violated('culprit-pays', `${id} did no harm, and has been started ${this.#runs} times`);
  }

  #failed({ index, cause, node, error }: Failure, interruptions: Map<number, number>): void {
    const { story, scenario, nodes } = this.#cluster;
    const machine = nodes.find((site) => site.node.id === node.id)?.machine;
    if (cause !== 'interrupted' || !machine?.hadCulprit || machine.isGoing || error?.code !== 'JOB_INTERRUPTED') return;
    const count = (interruptions.get(index) ?? 0) + 1;
    interruptions.set(index, count);
    story.count('bystander');
    const jobs = scenario.tasks.reduce((sum, task) => sum + task.jobs.length, UNPLANNED_JOBS);
    if (count > halvings(jobs))
      story.violated('culprit-pays', `${this.#plan.id}/${index} has been interrupted ${count} times by other jobs`);
  }
}
