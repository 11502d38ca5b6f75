import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import {
  FAILURE_CAUSES,
  type FailedJobResult,
  type FailoverInput,
  type FailoverLogic,
  type FailoverSpi,
  type FailureCause,
  GridError,
  type GridNode,
  invalidOption,
  isActorLogic,
  isJobsOwnFailure,
  type JobAttempt,
  JobFailoverError,
  messageOf,
  type NodeAttributes,
  setting,
  settingsCheck,
} from '@rekindle/core';
import { DEFAULT_TIMING, ignore } from '@rekindle/runtime';
import { createActor } from 'xstate';
import { seededRandom } from './seeded-random.js';
import { Timeline } from './timeline.js';

export interface PolicyCheckOptions {
  /** The attributes of each node that the policy is offered. Default: three nodes with none. */
  readonly nodes?: readonly NodeAttributes[];
  /** The failed job's argument. Default: `undefined`. */
  readonly arg?: unknown;
  /** The grid's `policyTimeout`. A machine's delays are skipped, not waited for. Default: 60,000. */
  readonly policyTimeout?: number;
  /** How many real ms the policy gets for its own I/O. Default: 1,000. */
  readonly patience?: number;
  /** A job that fails everywhere must be refused within this many attempts. Default: 100. */
  readonly mostAttempts?: number;
}

const checkOptions = settingsCheck({
  nodes: setting.rule(
    'a list of attributes for two or more nodes',
    (value) => Array.isArray(value) && value.length > 1,
  ),
  arg: setting.rule('anything', () => true),
  policyTimeout: setting.milliseconds(1),
  patience: setting.milliseconds(1),
  mostAttempts: setting.count(1),
});

/** A rule that the policy broke. Its message completes "it …". */
class Breach extends Error {}

function failureOf(cause: FailureCause, node: GridNode, attempt: number): JobAttempt {
  return { attempt, node, cause, error: cause === 'bad-result' ? undefined : new JobFailoverError(`A test ${cause}.`) };
}

/** Puts questions to one policy, as a grid would. */
class Examiner {
  readonly #policy: FailoverSpi;
  readonly #options: PolicyCheckOptions;
  readonly #random = seededRandom(1);

  constructor(policy: FailoverSpi, options: PolicyCheckOptions) {
    this.#policy = policy;
    this.#options = options;
  }

  async ask(attempts: JobAttempt[], topology: GridNode[], thief?: GridNode): Promise<GridNode | null> {
    const random = this.#random;
    const jobResult: FailedJobResult = { ...(attempts.at(-1) as JobAttempt), index: 0, arg: this.#options.arg, thief };
    const answer = await this.#run({
      task: { id: 'check', name: 'check', usedNodes: new Set(attempts.map(({ node }) => node.id)) },
      jobResult,
      attempts: [...attempts],
      topology: [...topology],
      getBalancedNode: (nodes) => nodes[Math.floor(random() * nodes.length)] ?? null,
      random,
    });
    const chosen = topology.find(({ id }) => id === (answer as GridNode | undefined)?.id) ?? null;
    const { neverMoves, routesSteals } = this.#policy.traits ?? {};
    if (answer === undefined) throw new Breach('gave no output. Output a node or null; a machine does so at its root');
    if (answer !== null && !chosen) throw new Breach('named a node outside its topology. Output one of those, or null');
    if (neverMoves && chosen) throw new Breach('has the trait neverMoves, yet named a node. Refuse, or drop the trait');
    if (routesSteals && thief && topology.includes(thief) && chosen !== thief) {
      throw new Breach('has the trait routesSteals, yet did not name jobResult.thief. Name it, or drop the trait');
    }
    return chosen;
  }

  /** Fails the job wherever the policy sends it. A node that left is replaced by a new one like it. */
  async exhaust(cause: FailureCause, nodes: readonly GridNode[]): Promise<void> {
    const { mostAttempts = 100 } = this.#options;
    const attempts: JobAttempt[] = [];
    let topology = [...nodes];
    for (let node = nodes[0] ?? null; node; node = await this.ask(attempts, topology)) {
      if (attempts.length === mostAttempts) {
        throw new Breach(`had not refused after ${mostAttempts} attempts. Bound them, or raise mostAttempts`);
      }
      const { id } = node;
      attempts.push(failureOf(cause, node, attempts.length + 1));
      if (cause === 'node-left') topology = topology.map((old) => (old.id === id ? { ...old, id: `${id}+` } : old));
    }
  }

  async #run(input: FailoverInput): Promise<unknown> {
    const { policyTimeout = DEFAULT_TIMING.policyTimeout, patience = 1000 } = this.#options;
    const clock = new Timeline();
    const actor = createActor(this.#policy as FailoverLogic, { input, clock });
    actor.subscribe({ error: ignore });
    actor.start();
    const isThinking = (): boolean => actor.getSnapshot().status === 'active';
    await nextTurn();
    for (let waited = 0; isThinking() && waited < patience; ) {
      if (clock.step(policyTimeout)) await nextTurn();
      else waited += await sleep(10, 10);
    }
    const { status, output, error } = actor.getSnapshot();
    actor.stop();
    if (status === 'error') throw new Breach(`threw: ${messageOf(error)}`);
    if (status === 'done') return output;
    throw new Breach(`gave no answer in time. Make it finish, or raise policyTimeout or patience`);
  }
}

/**
 * Asks a failover policy about every cause of failure in several topologies. Rejects with a `POLICY_FAILED`
 * error that lists each rule that it broke, so it serves in any test framework.
 */
export async function checkFailoverPolicy(policy: FailoverSpi, options: PolicyCheckOptions = {}): Promise<void> {
  checkOptions('checkFailoverPolicy()', options);
  if (!isActorLogic(Object(policy)))
    throw invalidOption('checkFailoverPolicy() takes XState logic, such as alwaysFailover().');
  const examiner = new Examiner(policy, options);
  const nodes = (options.nodes ?? [{}, {}, {}]).map((attributes, at) => ({
    id: `id-${at + 1}`,
    name: `node-${at + 1}`,
    attributes,
  }));
  const questions: [situation: string, answer: Promise<unknown>][] = [];
  for (const failed of nodes) {
    const others = nodes.filter((node) => node !== failed);
    const topologies: [string, GridNode[]][] = [
      ['all nodes live', nodes],
      ['that node gone', others],
      ['only that node live', [failed]],
      ...others.map((other): [string, GridNode[]] => [`only ${other.name} live`, [other]]),
    ];
    for (const [which, topology] of topologies) {
      for (const cause of FAILURE_CAUSES) {
        const answer = examiner.ask([failureOf(cause, failed, 1)], topology);
        questions.push([`"${cause}" on ${failed.name}, with ${which}`, answer]);
      }
      if (!policy.traits?.routesSteals) continue;
      const answer = examiner.ask([failureOf('rejected', failed, 1)], topology, others.at(-1));
      questions.push([`a steal from ${failed.name}, with ${which}`, answer]);
    }
  }
  for (const cause of FAILURE_CAUSES) {
    if (cause !== 'node-left' && !isJobsOwnFailure({ cause })) continue;
    questions.push([`"${cause}" on every attempt`, examiner.exhaust(cause, nodes)]);
  }

  const outcomes = await Promise.allSettled(questions.map(([, answer]) => answer));
  const breaches = new Map<string, string>();
  for (const [at, outcome] of outcomes.entries()) {
    if (outcome.status === 'fulfilled') continue;
    const rule = messageOf(outcome.reason);
    if (!breaches.has(rule)) breaches.set(rule, `- Asked about ${questions[at]?.[0]}, it ${rule}.`);
  }
  if (breaches.size === 0) return;
  throw new GridError('POLICY_FAILED', ['The failover policy breaks its contract:', ...breaches.values()].join('\n'));
}
