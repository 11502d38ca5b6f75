import { alwaysFailover, type FailoverInput, GridError, type GridNode, GridTaskSpis, startGrid } from 'rekindle';
import { fromPromise, setup } from 'xstate';
import { typeOf } from './exactly.js';

const sameNode = fromPromise(async ({ input }: { input: FailoverInput }) => input.jobResult.node);
const balanced = fromPromise<GridNode | null, FailoverInput>(async ({ input }) =>
  input.getBalancedNode(input.topology),
);
const refusing = fromPromise(async () => null);

const backingOff = setup({
  types: { input: {} as FailoverInput, context: {} as FailoverInput },
  delays: { backOff: ({ context }) => 100 * 2 ** context.attempts.length },
}).createMachine({
  context: ({ input }) => input,
  initial: 'waiting',
  states: { waiting: { after: { backOff: 'chosen' } }, chosen: { type: 'final' } },
  output: ({ context }) => context.getBalancedNode(context.topology),
});

await startGrid({ failoverSpi: backingOff });
await startGrid({ failoverSpi: { standard: alwaysFailover(), sameNode, balanced, refusing, backingOff } });
GridTaskSpis({ failoverSpi: sameNode });
GridTaskSpis({ failoverSpi: backingOff });

// @ts-expect-error a function is not actor logic
await startGrid({ failoverSpi: () => null });
// @ts-expect-error the factory has not been called
GridTaskSpis({ failoverSpi: alwaysFailover });
// @ts-expect-error an allowance is a number
alwaysFailover({ maximumFailoverAttempts: '5' });

const wrongInput = fromPromise(async (_: { input: { url: string } }) => null);
// @ts-expect-error a policy takes a FailoverInput
GridTaskSpis({ failoverSpi: wrongInput });

export function inspect(error: unknown) {
  if (!(error instanceof GridError)) return;
  typeOf(error.attempts?.[0]?.node).is<GridNode | undefined>();
  // @ts-expect-error there is no such code
  return error.code === 'JOB_EXPLODED';
}
