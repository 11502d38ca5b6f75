import { checkResources, Needs, type NeedsOf, type Resources, type ResourcesOf, userCodeError } from '@rekindle/core';
import { ignore, isThenable } from '../support/waiting.js';
import type { RunPlan } from './run-plan.js';

function checkedNeedsOf(taskName: string, resourcesOf: ResourcesOf): NeedsOf {
  const method = `resources() of task "${taskName}"`;
  let last: Needs | undefined;
  return (arg, attempt) => {
    let resources: Resources;
    try {
      resources = resourcesOf(arg as never, attempt);
    } catch (error) {
      throw userCodeError(method, error);
    }
    if (isThenable(resources)) resources.then(ignore, ignore);
    checkResources(method, resources);
    const needs = Needs.of(resources);
    // Jobs in a row that have the very same needs share a message.
    if (!needs?.equals(last)) last = needs;
    return last;
  };
}

/** What a run's jobs need: the same for all, or what a function says for each attempt. */
export function needsFor({ kind, options, everyNode, input }: RunPlan): Needs | NeedsOf | undefined {
  const resources = options.resources ?? kind.definition.resources;
  if (typeof resources !== 'function') return Needs.of(resources);
  const needsOf = checkedNeedsOf(kind.definition.name, resources);
  // A broadcast's jobs have one argument and one attempt.
  return everyNode ? needsOf(input, 1) : needsOf;
}
