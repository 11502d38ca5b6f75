import { invalidOption } from '@rekindle/core';
import type { JobRules } from '@rekindle/protocol';
import type { RunPlan } from './task-run.js';

/** What nodes are told about a run's jobs. Refuses options that contradict its policy. */
export function jobRulesFor(
  { kind, options, policy, everyNode, journal }: RunPlan,
  depth: number,
  judges = false,
): JobRules {
  const { name } = kind.definition;
  const { neverMoves = false, routesSteals = false } = policy.spi.traits ?? {};
  if (neverMoves && options.backupAfter !== undefined) {
    throw invalidOption(
      `Task "${name}" has backupAfter, but its policy "${policy.name}" never runs a job twice. Drop one of them.`,
    );
  }
  // A job that cannot be rerun must not lose its result to a crash that would not have failed it anyway.
  const unrepeatable = options.partialResults || judges ? 'none' : 'own-task';
  return {
    kind: kind.id,
    name,
    jobTimeout: options.jobTimeout,
    priority: options.priority ?? 0,
    stealable: routesSteals && !everyNode && options.stealable !== false,
    batchWith: neverMoves ? unrepeatable : 'any',
    checkpointStates: options.checkpointStates ?? false,
    depth,
    term: journal?.term ?? 0,
  };
}
