import { isDeepStrictEqual } from 'node:util';
import { type GridError, messageOf } from '@rekindle/core';
import type { Cluster } from './cluster.js';
import { isFailureExcused } from './excuses.js';
import { serialAnswer } from './job-body.js';
import type { Ledger } from './ledger.js';
import type { SimulatedOutput } from './tasks.js';

/** Holds what a caller got against what a serial run of the task would give. */
export function checkOutput(cluster: Cluster, ledger: Ledger, { values, failures }: SimulatedOutput): void {
  const { story } = cluster;
  const { id, jobs, options, shape } = ledger.plan;
  story.note(id, `gave ${values.length} values and ${failures.length} failures`);
  story.count(failures.length > 0 ? 'outcome partial' : 'outcome complete');
  const failed = new Set(failures.map(({ index }) => index));
  const answers = values.map((value) => value.slice(0, value.indexOf('@')));
  const hasAnswer = (index: number): boolean => answers.includes(serialAnswer(ledger.plan, index));
  const wasCutShort = jobs.some(({ isDecisive }, index) => isDecisive && hasAnswer(index));
  const expected = [...jobs.keys()]
    .slice(0, shape.broadcasts ? ledger.owners[0]?.run.core.created : undefined)
    .filter((index) => !failed.has(index) && !jobs[index]?.isSkipped && (!wasCutShort || hasAnswer(index)))
    .map((at) => serialAnswer(ledger.plan, at));
  if (wasCutShort) story.count('early reduce');
  if (shape.isActor) story.count('actor task');
  if (shape.topology) story.count('topology');
  if (shape.broadcasts) checkBroadcast(cluster, ledger);
  // A fold has gone past the jobs that a retry runs again.
  if (options.order === 'arrival' || (shape.folds && ledger.wasRetried))
    for (const list of [expected, answers]) list.sort();
  if (new Set(answers).size < answers.length || failed.size < failures.length) {
    story.violated('counted-once', `${id} has a job twice in its output`);
  } else if (!isDeepStrictEqual(answers, expected) || (failed.size > 0 && !options.partialResults)) {
    story.violated('serial-answer', `${id} gave [${answers}] instead of [${expected}]`);
  }
  for (const value of values) {
    const execution = ledger.executions[Number(value.slice(value.indexOf('@') + 1))];
    if (execution?.isSuperseded) story.violated('counted-once', `${value} came from a superseded attempt`);
  }
  for (const { error } of failures) checkExcuse(cluster, ledger, error as GridError);
}

function checkBroadcast({ story }: Cluster, { plan, executions }: Ledger): void {
  story.count('broadcast');
  if (new Set(executions.map(({ machine }) => machine)).size < executions.length)
    story.violated('started-once', `broadcast ${plan.id} ran twice on one node`);
}

export function checkFailure(cluster: Cluster, ledger: Ledger, error: GridError): void {
  cluster.story.note(ledger.plan.id, `failed with ${error.code}`);
  cluster.story.count(`outcome ${error.code}`);
  checkExcuse(cluster, ledger, error);
}

function checkExcuse(cluster: Cluster, ledger: Ledger, error: GridError): void {
  if (isFailureExcused(cluster, ledger, error)) return;
  cluster.story.violated(
    'justified-failure',
    `no fault explains ${error.code} in ${ledger.plan.id}: ${messageOf(error)}`,
  );
}
