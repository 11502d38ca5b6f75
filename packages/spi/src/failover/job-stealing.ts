import { type FailoverInput, type FailoverSpi, type GridNode, withTraits } from '@rekindle/core';
import { fromPromise } from 'xstate';
import { builtIn } from '../built-in.js';
import type { Allowances } from './allowances.js';
import { checkAllowances, chooseAnotherNode } from './always.js';

/** Sends a stolen job to its thief, and is otherwise `alwaysFailover()`. */
export function jobStealingFailover(allowances: Allowances = {}): FailoverSpi {
  checkAllowances('jobStealingFailover()', allowances);
  const policy = fromPromise<GridNode | null, FailoverInput>(async ({ input }) => {
    const { thief, node: victim } = input.jobResult;
    return (
      input.topology.find(({ id }) => id === thief?.id && id !== victim.id) ?? chooseAnotherNode(input, allowances)
    );
  });
  return builtIn(
    withTraits(policy, { name: 'jobStealing', routesSteals: true, answersAtOnce: true }),
    'jobStealingFailover',
    allowances,
  );
}
