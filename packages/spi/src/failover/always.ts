import { type FailoverInput, type FailoverSpi, type GridNode, isJobsOwnFailure, settingsCheck } from '@rekindle/core';
import { builtIn } from '../built-in.js';
import { ALLOWANCE_RULES, type Allowances, isSpent, nodesNotFailedOn } from './allowances.js';
import { answeringAtOnce } from './at-once.js';

export const checkAllowances = settingsCheck(ALLOWANCE_RULES);

export function chooseAnotherNode(input: FailoverInput, allowances: Allowances): GridNode | null {
  if (isSpent(input, allowances)) return null;
  const { task, jobResult, topology } = input;
  const unspoilt = nodesNotFailedOn(input);
  const others = unspoilt.filter(({ id }) => id !== jobResult.node.id);
  const tiers = [
    others.filter(({ id }) => !task.usedNodes.has(id)),
    others,
    unspoilt,
    // While one node stands, no job is lost to something that was not its fault.
    isJobsOwnFailure(jobResult) && !input.asksForMore ? [] : topology,
  ];
  const tier = tiers.find((nodes) => nodes.length > 0);
  return tier ? input.getBalancedNode(tier) : null;
}

/**
 * The default policy. It picks among nodes that have had no job of this task, then among the rest,
 * and passes over nodes on which this job has failed, unless it now asks for more resources.
 */
export function alwaysFailover(allowances: Allowances = {}): FailoverSpi {
  checkAllowances('alwaysFailover()', allowances);
  const policy = answeringAtOnce((input) => chooseAnotherNode(input, allowances), { name: 'always' });
  return builtIn(policy, 'alwaysFailover', allowances);
}
