import { invalidOption } from '@rekindle/core';
import type { JobRules } from '@rekindle/protocol';
import type { RunPlan } from './task-run.js';

/** What nodes are told about a run's jobs. Refuses options that contradict its policy. */
export function jobRulesFor({ kind, options, policy, everyNode, journal }: RunPlan, depth: number): JobRules {
  const { name } = kind.definition;
  const { neverMoves = false, routesSteals = false } = policy.spi.traits ?? {};
  if (neverMoves && options.backupAfter !== undefined) {
    throw invalidOption(
      `Task "${name}" has backupAfter, but its policy "${policy.name}" never runs a job twice. Drop one of them.`,
    );
  }
  return {
    kind: kind.id,
    name,
    jobTimeout: options.jobTimeout,
    setupTimeout: options.setupTimeout,
    priority: options.priority ?? 0,
    stealable: routesSteals && !everyNode && options.stealable !== false,
    repeatable: !neverMoves,
    checkpointStates: options.checkpointStates ?? false,
    depth,
    term: journal?.term ?? 0,
  };
}
