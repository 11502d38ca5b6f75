import { Link } from '@rekindle/protocol';
import { Member, Origin, type Placement, type TaskRun } from '@rekindle/runtime';

/* The simulator reaches into the runtime from outside, so that the product has no switches for it. */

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

/** Tells of each run that starts, on whichever origin. Nothing else shows those in a node's coordinator. */
export function watchRuns(started: (run: TaskRun) => void): Undo {
  return patch(
    Origin.prototype,
    'start',
    (start) =>
      function (this: Origin, plan) {
        const run = start.call(this, plan);
        started(run);
        return run;
      },
  );
}

/** Nothing in a run may use the real clock. XState does, to throw an error that no observer took. */
export function watchRealTimers(set: (callback: () => void) => void): Undo {
  return patch(globalThis, 'setTimeout', () => set as unknown as typeof setTimeout);
}

/** Errors travel with their stacks, whose length would make a run depend on where and how the code was loaded. */
export function dropStacks(): Undo {
  return patch(Error, 'stackTraceLimit', () => 0);
}

/** Each switches off one safeguard, to show that the simulator notices. */
export const SABOTAGES = {
  /** A ticket stays good after its attempt was given up. */
  fencing(): Undo {
    const released = new WeakMap<Member, Map<number, Placement | undefined>>();
    return patch(
      Member.prototype,
      'release',
      (release) =>
        function (this: Member, ticket) {
          const known = released.get(this) ?? new Map();
          released.set(this, known.set(ticket, release.call(this, ticket) ?? known.get(ticket)));
          return known.get(ticket);
        },
    );
  },
  /** A request to send a lost frame again counts as a mere acknowledgement. */
  reconciliation(): Undo {
    return patch(
      Link.prototype,
      'receive',
      (receive) =>
        function (this: Link<unknown>, frame) {
          receive.call(this, frame.kind === 'resend' ? { ...frame, kind: 'ack' } : frame);
        },
    );
  },
};

export type Sabotage = keyof typeof SABOTAGES;
