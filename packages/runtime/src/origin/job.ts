import {
  Chart,
  type FailedJobResult,
  type FailoverInput,
  type FailoverLogic,
  type FailoverSpi,
  type GridError,
  type GridNode,
  type InterpreterOptions,
  type JobAttempt,
  type JobChartContext,
  type JobSituation,
  jobFailed,
  jobMachine,
  LONGEST_DELAY,
  userCodeError,
  VirtualActor,
} from '@rekindle/core';
import { type Sealed, unseal } from '@rekindle/protocol';
import type { StateValueFrom } from 'xstate';
import { performJobState } from './job-effects.js';
import type { Placement } from './member.js';
import type { TaskRun } from './task-run.js';

export type JobState = StateValueFrom<typeof jobMachine>;

const chart = new Chart(jobMachine);
const machineByPolicy = new WeakMap<FailoverSpi, typeof jobMachine>();
const NO_ATTEMPTS: readonly JobAttempt[] = Object.freeze([]);

/** Adds a failure to a job's history. Rejections have no limit, so only each node's latest is kept. */
function withAttempt(attempts: readonly JobAttempt[], added: JobAttempt): JobAttempt[] {
  const superseded = ({ cause, node }: JobAttempt): boolean =>
    cause === 'rejected' && added.cause === 'rejected' && node.id === added.node.id;
  return [...attempts.filter((attempt) => !superseded(attempt)), added];
}

/** A rejected job never started, so it keeps its attempt number. */
function nextAttemptNumber(attempts: readonly JobAttempt[]): number {
  return Math.max(1, ...attempts.map(({ attempt, cause }) => (cause === 'rejected' ? attempt : attempt + 1)));
}

/** One job on its origin: a virtual actor of `jobMachine`. */
export class Job extends VirtualActor<typeof jobMachine> implements JobSituation {
  readonly run: TaskRun;
  readonly index: number;
  readonly sealedArg: Sealed;
  /** Where `map` put it, until it is first sent. */
  mappedTo: GridNode | undefined;
  /** The number of its current or next attempt. */
  attempt = 1;
  attempts: readonly JobAttempt[] = NO_ATTEMPTS;
  /** Its newest attempt under way. */
  placement: Placement | undefined = undefined;
  /** The older attempt, while a backup copy races it. */
  straggler: Placement | undefined = undefined;
  /** What the policy is asked about. */
  failure: FailedJobResult | undefined = undefined;
  isolation = 0;
  steals = 0;
  rejections = 0;
  /** The topology that the policy was last given. */
  #offered: readonly GridNode[] | undefined = undefined;

  constructor(run: TaskRun, index: number, sealedArg: Sealed, mappedTo: GridNode | undefined) {
    super(chart);
    this.run = run;
    this.index = index;
    this.sealedArg = sealedArg;
    this.mappedTo = mappedTo;
  }

  get id(): string {
    return `${this.run.id}/${this.index}`;
  }

  get arg(): unknown {
    return unseal(this.sealedArg);
  }

  get taskName(): string {
    return this.run.name;
  }

  get policyName(): string {
    return this.run.policy.name;
  }

  get neverMoves(): boolean {
    return this.run.neverMoves;
  }

  get nodes(): readonly GridNode[] {
    return this.run.kind.topology.nodes;
  }

  get policyTimeout(): number {
    const { world, policy } = this.run;
    return Math.min(LONGEST_DELAY, world.timing.policyTimeout + (policy.spi.traits?.waitsUpTo ?? 0));
  }

  get stolen(): boolean {
    return this.failure?.thief !== undefined;
  }

  /** In `rerouted`: the policy's choice. */
  get destination(): GridNode {
    return this.snapshot().context.answer as GridNode;
  }

  /** In `failed`: why. */
  get error(): GridError {
    return (this.isLive ? this.snapshot().context.error : undefined) ?? jobFailed(this);
  }

  recordFailure(attempt: JobAttempt): void {
    this.attempts = withAttempt(this.attempts, attempt);
    this.attempt = Math.max(this.attempt, nextAttemptNumber(this.attempts));
  }

  canAskPolicy(): boolean {
    return this.neverMoves || this.nodes.length > 0;
  }

  policyInput(): FailoverInput {
    const { id, name, kind, placer, world } = this.run;
    this.#offered = kind.topology.nodes;
    return {
      task: { id, name, usedNodes: placer.balancer.usedNodes },
      jobResult: this.failure as FailedJobResult,
      attempts: [...this.attempts],
      topology: [...this.#offered],
      getBalancedNode: (nodes) => placer.balancer.chooseAmong(nodes, this),
      random: world.random,
    };
  }

  standingOf(answer: unknown): ReturnType<JobSituation['standingOf']> {
    const nodeId = (answer as Partial<GridNode> | null | undefined)?.id ?? '';
    if (this.run.kind.topology.byId.has(nodeId)) return 'live';
    if (this.#offered?.some(({ id }) => id === nodeId)) return 'just-left';
    const { roster } = this.run.origin;
    return roster.hasEverKnown(nodeId) && !roster.get(nodeId)?.isLive ? 'gone' : 'unknown';
  }

  protected logic(): typeof jobMachine {
    const { spi } = this.run.policy;
    const machine = machineByPolicy.get(spi) ?? jobMachine.provide({ actors: { policy: spi as FailoverLogic } });
    machineByPolicy.set(spi, machine);
    return machine;
  }

  protected initialContext(): JobChartContext {
    return { job: () => this };
  }

  protected interpreterOptions(): InterpreterOptions {
    return this.run.origin.interpreterOptions(this.id);
  }

  protected entered(state: JobState): void {
    if (state !== 'dispatched') performJobState(this, state);
  }

  protected override errored(error: unknown): void {
    this.run.fail(userCodeError(`The failover policy "${this.policyName}"`, error));
  }
}
