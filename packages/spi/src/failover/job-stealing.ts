import type { FailoverInput, FailoverSpi, GridNode } from '@rekindle/core';
import { builtIn } from '../built-in.js';
import type { Allowances } from './allowances.js';
import { checkAllowances, chooseAnotherNode } from './always.js';
import { answeringAtOnce } from './at-once.js';

function thiefIn({ jobResult: { thief, node: victim }, topology }: FailoverInput): GridNode | undefined {
  return topology.find(({ id }) => id === thief?.id && id !== victim.id);
}

/** Sends a stolen job to its thief, and is otherwise `alwaysFailover()`. */
export function jobStealingFailover(allowances: Allowances = {}): FailoverSpi {
  checkAllowances('jobStealingFailover()', allowances);
  const traits = { name: 'jobStealing', routesSteals: true };
  const policy = answeringAtOnce((input) => thiefIn(input) ?? chooseAnotherNode(input, allowances), traits);
  return builtIn(policy, 'jobStealingFailover', allowances);
}
