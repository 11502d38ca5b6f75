import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import type { Statechart } from './view.js';

/** A guard is a name, a name with parameters, or a combination such as `and([...])`. */
function guardNames(guard: unknown): string[] {
  if (typeof guard === 'string') return [guard];
  const { type, guards = [] } = (guard ?? {}) as { type?: string; guards?: unknown[] };
  return type ? [type] : guards.flatMap(guardNames);
}

function labelOf({ eventType, guard }: AnyTransitionDefinition): string {
  const event = eventType
    .replace(/^xstate\.after\.([^.]+).*/, 'after $1')
    .replace(/^xstate\.(done|error)\.actor\.(.*)/, '$2 $1');
  return event || `[${guardNames(guard).join(' & ') || 'else'}]`;
}

/** The labels of a state's transitions, by target. */
function waysOut(state: AnyStateNode): Map<string, string[]> {
  const ways = new Map<string, string[]>();
  for (const transition of [...state.transitions.values(), state.always ?? []].flat()) {
    for (const { key } of transition.target ?? []) {
      ways.set(key, [...new Set([...(ways.get(key) ?? []), labelOf(transition)])]);
    }
  }
  return ways;
}

/** The top-level states of a machine and the ways between them. */
export function statechartOf({ root }: AnyStateMachine): Statechart {
  const children = Object.values(root.states);
  return {
    states: children.map((state) => ({
      name: state.key,
      description: state.description,
      kind: state.type === 'final' ? 'final' : root.initial.target.includes(state) ? 'initial' : 'plain',
      fromAnywhere: waysOut(root).get(state.key) ?? [],
    })),
    transitions: children.flatMap((state) =>
      [...waysOut(state)].map(([to, labels]) => ({ from: state.key, to, labels })),
    ),
  };
}
