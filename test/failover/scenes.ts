import { type FailoverInput, type Grid, type GridNode, type JobContext, JobFailoverError } from 'rekindle';
import { createActor, fromPromise, toPromise } from 'xstate';
import { untilAborted } from '../tasks/inline.js';

export const ask = (policy: any, input: FailoverInput) =>
  toPromise(createActor(policy, { input }).start()) as Promise<GridNode | null>;

export const policyOf = (decide: (input: FailoverInput) => any) =>
  fromPromise(async ({ input }: { input: FailoverInput }) => decide(input));

/** Wraps `inner`, and keeps what it was asked. */
export function recorded(inner: unknown) {
  const asked: FailoverInput[] = [];
  return { asked, policy: policyOf((input) => asked.push(input) && ask(inner, input)) };
}

export const localNode = (grid: Grid, { id }: GridNode) => grid.localNodes.find((node) => node.id === id)!;

/** In an inline job: takes the job's own node down. */
export function loseNode(grid: Grid, job: JobContext, how: 'kill' | 'stop' = 'kill'): Promise<never> {
  void localNode(grid, job.node)[how]();
  return untilAborted(job);
}

export function moveOn(): never {
  throw new JobFailoverError('try another node');
}

/** A job body that asks to be moved `times` times, and then gives its node's name. */
export const moving = (times: number) => (_: unknown, job: JobContext) =>
  job.attempt > times ? job.node.name : moveOn();

export const causesOf = ({ attempts = [] }: { attempts?: readonly { cause: string }[] }) =>
  attempts.map(({ cause }) => cause);
