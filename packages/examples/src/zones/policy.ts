import type { FailoverInput, GridNode } from 'rekindle';
import { setup } from 'xstate';

const MOST_FAILURES = 6;
/** This many failures of one job in a zone suggest that the zone is at fault, and not a machine. */
const FAILURES_PER_ZONE = 2;
const PAUSE = 200;

const zoneOf = (node: GridNode) => node.attributes.zone;

/** A full queue or a drain says nothing against the job, the node or its zone. */
const failuresOf = ({ attempts }: FailoverInput) =>
  attempts.filter(({ cause }) => cause !== 'rejected' && cause !== 'interrupted');

/** The nodes that have not failed this job, in zones that are still trusted. */
function promising(input: FailoverInput): GridNode[] {
  const failed = failuresOf(input).map(({ node }) => node);
  return input.topology.filter(
    (node) =>
      node.id !== input.jobResult.node.id &&
      !failed.some(({ id }) => id === node.id) &&
      failed.filter((other) => zoneOf(other) === zoneOf(node)).length < FAILURES_PER_ZONE,
  );
}

const nearby = (input: FailoverInput) =>
  promising(input).filter((node) => zoneOf(node) === zoneOf(input.jobResult.node));

const types: { input?: FailoverInput; context?: FailoverInput } = {};

/** Keeps a job in its zone, near its data, until the zone looks broken. With nowhere new to go, it pauses and retries. */
export const zoneAwareFailover = setup({
  types,
  guards: {
    spent: ({ context }) => failuresOf(context).length >= MOST_FAILURES,
    hasNodeNearby: ({ context }) => nearby(context).length > 0,
    hasNodeElsewhere: ({ context }) => promising(context).length > 0,
  },
}).createMachine({
  id: 'zoneAwareFailover',
  context: ({ input }) => input,
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        { guard: 'spent', target: 'refused' },
        { guard: 'hasNodeNearby', target: 'sameZone' },
        { guard: 'hasNodeElsewhere', target: 'otherZone' },
        { target: 'pausing' },
      ],
    },
    pausing: { after: { [PAUSE]: 'anywhere' } },
    sameZone: { type: 'final', output: ({ context }) => context.getBalancedNode(nearby(context)) },
    otherZone: { type: 'final', output: ({ context }) => context.getBalancedNode(promising(context)) },
    anywhere: { type: 'final', output: ({ context }) => context.getBalancedNode(context.topology) },
    refused: { type: 'final', output: () => null },
  },
  output: ({ event }) => event.output,
});
