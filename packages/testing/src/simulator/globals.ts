/* Two of Node's globals are replaced while a seed runs. */

type Undo = () => void;

function patch<TOwner, TName extends keyof TOwner>(
  owner: TOwner,
  name: TName,
  replace: (original: TOwner[TName]) => TOwner[TName],
): Undo {
  const original = owner[name];
  owner[name] = replace(original);
  return () => {
    owner[name] = original;
  };
}

/** Nothing in a run may use the real clock. XState does, to throw an error that no observer took. */
export function watchRealTimers(set: (callback: () => void) => void): Undo {
  return patch(globalThis, 'setTimeout', () => set as unknown as typeof setTimeout);
}

/** Errors travel with their stacks, whose length would make a run depend on where and how the code was loaded. */
export function dropStacks(): Undo {
  return patch(Error, 'stackTraceLimit', () => 0);
}
