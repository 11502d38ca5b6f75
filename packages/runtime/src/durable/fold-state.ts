import { isDeepStrictEqual } from 'node:util';
import { isTaskClass, type Reducer, type ReducerState, type TaskInstance } from '@rekindle/core';
import { Fingerprint, type Sealed, seal, unseal } from '@rekindle/protocol';

/** All that `fold` and `result()` have built up, as far as it can be seen. */
export interface FoldState {
  readonly tally: ReducerState;
  readonly fields: Record<string, unknown>;
}

/** `#private` fields, as written or as compilers lower them. */
const PRIVATE_FIELD = /\.#\w|__(class)?private/i;

function hasPrivateFields(task: TaskInstance): boolean {
  for (let type: unknown = task.constructor; isTaskClass(type); type = Object.getPrototypeOf(type)) {
    if (PRIVATE_FIELD.test(String(type))) return true;
  }
  return false;
}

const HOOKS = new Set<PropertyKey>([
  'split',
  'map',
  'shared',
  'execute',
  'actor',
  'result',
  'initial',
  'fold',
  'isEnough',
  'finish',
  'setup',
  'teardown',
]);

function fieldsOf(task: TaskInstance): Record<string, unknown> {
  const names = Reflect.ownKeys(task).filter((name) => !HOOKS.has(name));
  return Object.fromEntries(names.map((name) => [name, Reflect.get(task, name)]));
}

/** `undefined` if a copy would not be the same, in which case only a full replay can rebuild the state. */
export function captureFoldState(state: ReducerState, task: TaskInstance): Sealed | undefined {
  if (hasPrivateFields(task)) return undefined;
  const fields = fieldsOf(task);
  const parts = [state.accumulator, ...Reflect.ownKeys(fields).map((name) => Reflect.get(fields, name))];
  try {
    const sealed = seal({ tally: state, fields } satisfies FoldState, 'state');
    const copies = parts.map((part) => unseal(seal(part, 'state')));
    // Fingerprints also differ if two parts share an object, which restoring them one by one would undo.
    const faithful = isDeepStrictEqual(copies, parts) && Fingerprint.of(copies) === Fingerprint.of(parts);
    return faithful && Object.getOwnPropertySymbols(fields).length === 0 ? sealed : undefined;
  } catch {
    return undefined;
  }
}

export function hasSameFields(task: TaskInstance, state: FoldState): boolean {
  return isDeepStrictEqual(fieldsOf(task), state.fields);
}

export function restoreFoldState(reducer: Reducer, task: TaskInstance, state: FoldState): void {
  reducer.restore(state.tally);
  for (const [name, value] of Object.entries(state.fields)) {
    // A field that the replay has already rebuilt keeps its identity, since `split` may hold on to it.
    if (!isDeepStrictEqual(Reflect.get(task, name), value)) Reflect.set(task, name, value);
  }
}
