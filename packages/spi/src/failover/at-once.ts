import {
  type FailoverInput,
  type FailoverLogic,
  type FailoverSpi,
  type FailoverTraits,
  type GridNode,
  withTraits,
} from '@rekindle/core';

/**
 * A policy whose actor is done as soon as it starts. `fromPromise` would make an `AbortController` for each answer,
 * which costs more than all the rest of it.
 */
export function answeringAtOnce(
  answer: (input: FailoverInput) => GridNode | null,
  traits: FailoverTraits,
): FailoverSpi {
  const logic: FailoverLogic = {
    getInitialSnapshot: (_, input) => ({ status: 'done', output: answer(input), error: undefined }),
    transition: (snapshot) => snapshot,
    getPersistedSnapshot: (snapshot) => snapshot,
  };
  return withTraits(logic, { ...traits, answersAtOnce: true });
}
