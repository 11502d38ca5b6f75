import { isDeepStrictEqual } from 'node:util';
import { isTaskClass, type TaskInstance } from '@rekindle/core';
import { type Sealed, seal, unseal } from '@rekindle/protocol';
import type { Tally, TallyState } from '../origin/tally.js';

/** All that `fold` and `result()` have built up, as far as it can be seen. */
export interface FoldState {
  readonly tally: TallyState;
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

/** `undefined` if a copy would not be the same, in which case only a full replay can rebuild the state. */
export function captureFoldState({ task, state }: Tally): Sealed | undefined {
  if (hasPrivateFields(task)) return undefined;
  const data = Object.entries(task).filter(([name, value]) => name !== 'actor' && typeof value !== 'function');
  const fields = Object.fromEntries(data);
  try {
    const sealed = seal({ tally: state, fields } satisfies FoldState, 'state');
    const copy = unseal(sealed) as FoldState;
    return isDeepStrictEqual([copy.tally.accumulator, copy.fields], [state.accumulator, fields]) ? sealed : undefined;
  } catch {
    return undefined;
  }
}

export function restoreFoldState(tally: Tally, state: FoldState): void {
  tally.state = state.tally;
  for (const [name, value] of Object.entries(state.fields)) {
    // A field that the replay has already rebuilt keeps its identity, since `split` may hold on to it.
    if (!isDeepStrictEqual(Reflect.get(tally.task, name), value)) Reflect.set(tally.task, name, value);
  }
}
