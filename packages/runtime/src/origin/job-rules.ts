import { type FailoverSpi, invalidOption, type Named, nameOfPolicy } from '@rekindle/core';
import type { JobRules } from '@rekindle/protocol';
import type { RunPlan } from './run-plan.js';
import type { PlanOptions } from './shortcuts.js';

export function refuseContradictions(taskName: string, options: PlanOptions, policy: Named<FailoverSpi>): void {
  if (options.maxFailedJobs !== undefined && options.partialResults === undefined) {
    throw invalidOption(
      `Task "${taskName}" has maxFailedJobs, but would end at its first failed job. Add partialResults.`,
    );
  }
  if (options.concurrencyLimit && options.heldKeys?.includes(options.concurrencyLimit.key)) {
    throw invalidOption(
      `Subtask "${taskName}" has the concurrencyLimit "${options.concurrencyLimit.key}", as has a job that waits for it, ` +
        'so it could wait for ever. Give them different keys.',
    );
  }
  if (!policy.spi.traits?.neverMoves || options.backupAfter === undefined) return;
  throw invalidOption(
    `Task "${taskName}" has backupAfter, but its policy "${nameOfPolicy(policy)}" never runs a job twice. Drop one of them.`,
  );
}

const lastByKind = new WeakMap<RunPlan['kind'], Pick<RunPlan, 'options' | 'policy'> & { readonly rules: JobRules }>();

/** What nodes are told about a run's jobs. Runs in a row that are alike get one object, and so share messages. */
export function jobRulesFor(plan: RunPlan, depth: number): JobRules {
  const { id, kind, options, policy, journal } = plan;
  if (journal && journal.submission !== id) return newRules(plan, depth);
  const last = lastByKind.get(kind);
  if (last?.options === options && last.policy === policy && last.rules.term === (journal?.term ?? 0))
    return last.rules;
  const rules = newRules(plan, depth);
  lastByKind.set(kind, { options, policy, rules });
  return rules;
}

function newRules({ id, kind, options, policy, everyNode, journal }: RunPlan, depth: number): JobRules {
  const { neverMoves = false, routesSteals = false } = policy.spi.traits ?? {};
  const { rateLimit, concurrencyLimit, heldKeys } = options;
  return {
    kind: kind.id,
    name: kind.definition.name,
    jobTimeout: options.jobTimeout,
    setupTimeout: options.setupTimeout,
    priority: options.priority ?? 0,
    stealable: routesSteals && !everyNode && options.stealable !== false,
    repeatable: !neverMoves,
    checkpointStates: options.checkpointStates ?? false,
    limits:
      rateLimit || concurrencyLimit
        ? { hasRate: rateLimit !== undefined, concurrencyKey: concurrencyLimit?.key }
        : undefined,
    heldKeys: concurrencyLimit ? [...(heldKeys ?? []), concurrencyLimit.key] : heldKeys,
    depth,
    term: journal?.term ?? 0,
    submission: journal?.submission === id ? undefined : journal?.submission,
  };
}
