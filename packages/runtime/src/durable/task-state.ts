import { isDeepStrictEqual } from 'node:util';
import { isTaskClass, type ReducerState, type TaskInstance } from '@rekindle/core';
import { Fingerprint, type Sealed, seal, unseal } from '@rekindle/protocol';

/* Copies of what a task has built up on its owner: its fields, and with `fold` its accumulator. */

export type Fields = Record<string, unknown>;

export interface FoldState {
  readonly reducer: ReducerState;
  readonly fields: Fields;
}

/** The methods that a new owner runs even when it does not run `split` again. */
const LATER_METHODS = ['result', 'initial', 'fold', 'isEnough', 'reduce', 'finish'] as const;
const HOOKS = new Set<PropertyKey>([
  ...LATER_METHODS,
  'split',
  'map',
  'shared',
  'execute',
  'actor',
  'setup',
  'teardown',
]);
/** `#private` fields, as written or as compilers lower them. */
const PRIVATE_FIELD = /\.#\w|__(class)?private/i;
/** Each way in which a method can reach its instance. The group is the name, where it is a plain property. */
const USE_OF_THIS = /this(?:\.([\w$]+))?|super|\[native code\]/g;

function hasPrivateFields(task: TaskInstance): boolean {
  for (let type: unknown = task.constructor; isTaskClass(type); type = Object.getPrototypeOf(type)) {
    if (PRIVATE_FIELD.test(String(type))) return true;
  }
  return false;
}

const usesByMethod = new WeakMap<object, (string | undefined)[]>();

function usesOfThis(method: object): (string | undefined)[] {
  const uses = usesByMethod.get(method) ?? Array.from(String(method).matchAll(USE_OF_THIS), ([, field]) => field);
  usesByMethod.set(method, uses);
  return uses;
}

/**
 * The fields that the later methods can see, or `undefined` if some are out of reach. A database client that only
 * `split` uses is left out, so it does not keep the others from being copied.
 */
function fieldsOf(task: TaskInstance, judges: boolean): Fields | undefined {
  const methods = LATER_METHODS.filter((name) => task[name] && (judges || name !== 'result'));
  const used = methods.flatMap((name) => usesOfThis(task[name] as object));
  const isPlainField = (name: string | undefined): name is string =>
    name !== undefined && (Object.hasOwn(task, name) ? typeof Reflect.get(task, name) !== 'function' : !(name in task));
  const seesAll = !used.every(isPlainField);
  const names = seesAll ? Reflect.ownKeys(task).filter((name) => !HOOKS.has(name)) : (used as string[]);
  if (seesAll && (hasPrivateFields(task) || names.some((name) => typeof name === 'symbol'))) return undefined;
  return Object.fromEntries(
    names.filter((name) => Object.hasOwn(task, name)).map((name) => [name, Reflect.get(task, name)]),
  );
}

/** `whole` sealed, if a copy of each of its `parts` would be the same as the part. */
function sealIfFaithful(whole: unknown, parts: readonly unknown[]): Sealed | undefined {
  try {
    const copies = parts.map((part) => unseal(seal(part, 'state')));
    // Fingerprints also differ if two parts share an object, which restoring them one by one would undo.
    const isFaithful = isDeepStrictEqual(copies, parts) && Fingerprint.of(copies) === Fingerprint.of(parts);
    return isFaithful ? seal(whole, 'state') : undefined;
  } catch {
    return undefined;
  }
}

const NO_FIELDS = seal({}, 'state');

/** What `capture…` needs of a task. */
export interface Instance {
  readonly instance: TaskInstance;
  readonly judges: boolean;
}

/** `undefined` if a copy would not be the same, in which case only running `split` again can rebuild them. */
export function captureFields({ instance, judges }: Instance, accumulator: unknown): Sealed | undefined {
  const fields = fieldsOf(instance, judges);
  const parts = Object.values(fields ?? {});
  return fields && (parts.length > 0 ? sealIfFaithful(fields, [accumulator, ...parts]) : NO_FIELDS);
}

/** `undefined` if a copy would not be the same, in which case only a full replay can rebuild the state. */
export function captureFoldState({ instance, judges }: Instance, reducer: ReducerState): Sealed | undefined {
  const fields = fieldsOf(instance, judges);
  return (
    fields && sealIfFaithful({ reducer, fields } satisfies FoldState, [reducer.accumulator, ...Object.values(fields)])
  );
}

export function openFoldState(sealed: Sealed): FoldState {
  // Format 1 has another name for the reducer.
  const { tally, reducer = tally, fields } = unseal(sealed) as FoldState & { readonly tally: ReducerState };
  return { reducer, fields };
}

export function hasFields({ instance }: Instance, fields: Fields): boolean {
  return Object.entries(fields).every(([name, value]) => isDeepStrictEqual(Reflect.get(instance, name), value));
}

export function restoreFields({ instance }: Instance, fields: Fields): void {
  for (const [name, value] of Object.entries(fields)) {
    // A field that the replay has already rebuilt keeps its identity, since `split` may hold on to it.
    if (!isDeepStrictEqual(Reflect.get(instance, name), value)) Reflect.set(instance, name, value);
  }
}
