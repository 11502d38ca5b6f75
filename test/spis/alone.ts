import type {
  BalancingInput,
  FailoverInput,
  FailureCause,
  GridNode,
  JobAttempt,
  LoadBalancingSpi,
  NodeAttributes,
  WaitingJob,
} from 'rekindle';

/* What the grid would tell an SPI, for testing one without a grid. */

const task = { id: 'task', name: 'task' };

export const nodeNamed = (name: string, attributes: NodeAttributes = {}): GridNode => ({
  id: `id-${name}`,
  name,
  attributes,
});

export function seededRandom(seed = 1): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}

/** Gives a function that asks `spi` about one more job of a new task, and gives the chosen node's name. */
export function picker(spi: LoadBalancingSpi, nodes: GridNode[], more: Partial<BalancingInput> = {}) {
  const loadOf = () => ({ slots: 1, jobs: 0 });
  const input = { task: { ...task }, nodes, free: nodes, loadOf, random: seededRandom(), ...more };
  let index = 0;
  return (arg?: unknown) => spi.pick({ ...input, turn: index, job: { index: index++, arg } }).name;
}

/** The last of `failures` is the one that the policy is asked about. The balancer takes the first candidate. */
export function failoverInput(
  topology: GridNode[],
  failures: [node: GridNode, cause: FailureCause][],
  thief?: GridNode,
): FailoverInput {
  const attempts: JobAttempt[] = failures.map(([node, cause], at) => ({ attempt: at + 1, node, cause }));
  return {
    task: { ...task, usedNodes: new Set(attempts.map(({ node }) => node.id)) },
    jobResult: { ...attempts.at(-1)!, index: 0, arg: undefined, thief },
    attempts,
    topology,
    getBalancedNode: (nodes) => nodes[0] ?? null,
    random: () => 0,
  };
}

/** In order of arrival. */
export const waitingJobs = (jobs: Partial<WaitingJob>[]): WaitingJob[] =>
  jobs.map((job, index) => ({ task, index, arrival: index, priority: 0, steals: 0, stealable: true, ...job }));

export const indexesOf = (jobs: readonly { index: number }[]) => jobs.map(({ index }) => index);
