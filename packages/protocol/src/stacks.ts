/** Errors that `step` makes have no stack. Capturing one takes longer than a message does. */
export function withoutStacks<TResult>(step: () => TResult): TResult {
  const { stackTraceLimit } = Error;
  // An assignment would throw under --frozen-intrinsics.
  Reflect.set(Error, 'stackTraceLimit', undefined);
  try {
    return step();
  } finally {
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}
