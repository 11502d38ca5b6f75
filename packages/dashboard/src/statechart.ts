import type { AnyStateMachine, AnyTransitionDefinition } from 'xstate';
import type { Statechart } from './view.js';

/** Stands for the machine's root, whose transitions apply everywhere. */
const ANY_STATE = 'any state';

/** A guard is a name, a name with parameters, or a combination such as `and([...])`. */
function guardNames(guard: unknown): string[] {
  if (typeof guard === 'string') return [guard];
  const { type, guards = [] } = (guard ?? {}) as { type?: string; guards?: unknown[] };
  return type ? [type] : guards.flatMap(guardNames);
}

function labelsOf({ eventType, guard }: AnyTransitionDefinition): string[] {
  const event = eventType
    .replace(/^xstate\.after\.([^.]+).*/, 'after $1')
    .replace(/^xstate\.(done|error)\.actor\.(.*)/, '$2 $1');
  return event ? [event] : [`[${guardNames(guard).join(' & ') || 'else'}]`];
}

/** The top-level states of a machine and the ways between them. */
export function statechartOf({ root }: AnyStateMachine): Statechart {
  const children = Object.values(root.states);
  const transitions = [root, ...children].flatMap((state) => {
    const labels = new Map<string, string[]>();
    for (const transition of [...state.transitions.values(), state.always ?? []].flat()) {
      for (const { key } of transition.target ?? []) {
        labels.set(key, [...new Set([...(labels.get(key) ?? []), ...labelsOf(transition)])]);
      }
    }
    return [...labels].map(([to, labels]) => ({ from: state === root ? ANY_STATE : state.key, to, labels }));
  });
  const states: Statechart['states'] = children.map((state) => ({
    name: state.key,
    description: state.description,
    kind: state.type === 'final' ? 'final' : root.initial.target.includes(state) ? 'initial' : 'plain',
  }));
  return { states: [...states, { name: ANY_STATE, description: undefined, kind: 'any' }], transitions };
}
