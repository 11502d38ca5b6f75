import { type FailoverSpi, invalidOption, type Named, nameOfPolicy, type TaskOptions } from '@rekindle/core';
import type { JobRules } from '@rekindle/protocol';
import type { RunPlan } from './run-plan.js';

export function refuseContradictions(taskName: string, options: TaskOptions, policy: Named<FailoverSpi>): void {
  if (options.maxFailedJobs !== undefined && options.partialResults === undefined) {
    throw invalidOption(
      `Task "${taskName}" has maxFailedJobs, but would end at its first failed job. Add partialResults.`,
    );
  }
  if (!policy.spi.traits?.neverMoves || options.backupAfter === undefined) return;
  throw invalidOption(
    `Task "${taskName}" has backupAfter, but its policy "${nameOfPolicy(policy)}" never runs a job twice. Drop one of them.`,
  );
}

/** What nodes are told about a run's jobs. */
export function jobRulesFor({ kind, options, policy, everyNode, journal }: RunPlan, depth: number): JobRules {
  const { neverMoves = false, routesSteals = false } = policy.spi.traits ?? {};
  return {
    kind: kind.id,
    name: kind.definition.name,
    jobTimeout: options.jobTimeout,
    setupTimeout: options.setupTimeout,
    priority: options.priority ?? 0,
    stealable: routesSteals && !everyNode && options.stealable !== false,
    repeatable: !neverMoves,
    checkpointStates: options.checkpointStates ?? false,
    depth,
    term: journal?.term ?? 0,
    submission: journal?.submission,
  };
}
