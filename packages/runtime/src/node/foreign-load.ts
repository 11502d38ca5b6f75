import { type Amounts, ResourceSum } from '@rekindle/core';
import type { HeldJobs } from './held-jobs.js';
import type { Session } from './session.js';

/** What a node's running and waiting jobs take, leaving out one origin's own. */
export interface ForeignLoad {
  /** How many need just one slot. */
  readonly foreignJobs: number;
  /** What the others need together. */
  readonly foreignNeeds: Amounts | undefined;
}

/** Without `hasNeeds` it costs no look at the jobs. */
export function foreignLoad(held: HeldJobs, own: Session | undefined, hasNeeds: boolean): ForeignLoad {
  const jobs = held.size - held.countFrom(own);
  if (!hasNeeds) return { foreignJobs: jobs, foreignNeeds: undefined };
  const needs = held.all().flatMap(({ task }) => (task.session !== own && task.needs) || []);
  const sum = needs.reduce((total, one) => total.add(one), new ResourceSum());
  return { foreignJobs: jobs - needs.length, foreignNeeds: sum.amounts };
}
