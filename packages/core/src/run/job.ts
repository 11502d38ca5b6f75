import type { StateValueFrom } from 'xstate';
import { Chart } from '../charts/chart.js';
import { type InterpreterOptions, VirtualActor } from '../charts/virtual-actor.js';
import { GridError, retryAfterOf, userCodeError } from '../errors.js';
import { jobFailed } from '../job-errors.js';
import type { FailedJobResult, GridNode, JobAttempt, JobResult } from '../job-result.js';
import { Needs } from '../resources.js';
import { LONGEST_DELAY } from '../settings.js';
import { type FailoverInput, type FailoverLogic, type FailoverSpi, nameOfPolicy } from '../spi.js';
import { Attempts } from './attempts.js';
import type { DropEvent, Encoded, FailureEvent, ReturnEvent, SentAttempt, ValueEvent, Verdict } from './job-events.js';
import {
  type JobActions,
  type JobChartContext,
  type JobSituation,
  jobMachine,
  type NodeStanding,
} from './job-machine.js';
import { JobNeeds } from './job-needs.js';
import type { GridView, JobToPlace, RunCommands, RunSettings, TaskCode } from './ports.js';
import { NO_SETBACKS, type Question, Setbacks } from './setbacks.js';

export type JobState = StateValueFrom<typeof jobMachine>;

/** What a job needs of its run. */
export interface JobHost {
  readonly settings: RunSettings;
  readonly grid: GridView;
  readonly code: Pick<TaskCode, 'judges' | 'decode'>;
  readonly commands: Omit<RunCommands, 'place' | 'moved' | 'valueAccepted' | 'changed' | 'reduce' | 'ended'>;
  /** False while a journal is replayed. */
  readonly hasStarted: boolean;
  readonly isOver: boolean;
  /** How often the task has been retried. */
  readonly retries: number;
  /** Throws if `result()` does, or if a replay gets another verdict than the one `recorded`. */
  judge(result: JobResult, event: Pick<ValueEvent, 'recorded' | 'isBinding'>): Verdict;
  accept(index: number, value: unknown, bytes: number): void;
  jobEntered(job: Job, state: JobState, previous: JobState): void;
  fail(error: unknown): void;
}

const chart = new Chart(jobMachine);
const machineByPolicy = new WeakMap<FailoverSpi, typeof jobMachine>();
const OPEN_EVENTS = ['CANCEL', 'SKIP'];

/** One job on its origin: a virtual actor of `jobMachine`, and the record that the chart's actions keep. */
export class Job extends VirtualActor<typeof jobMachine> implements JobSituation, JobActions, JobToPlace {
  readonly index: number;
  readonly encodedArg: Encoded;
  readonly argBytes: number;
  readonly underWay = new Attempts();

  readonly #host: JobHost;
  /** Set if its task works out each attempt's needs. */
  readonly #ownNeeds: JobNeeds | undefined;
  /** Where `map` put it, until it has been sent there. */
  #mappedTo: GridNode | undefined;
  #judged: { readonly event: object; readonly verdict: Verdict } | undefined = undefined;
  #setbacks = NO_SETBACKS;

  constructor(host: JobHost, index: number, encodedArg: Encoded, argBytes: number, mappedTo: GridNode | undefined) {
    super(chart);
    this.#host = host;
    this.index = index;
    this.encodedArg = encodedArg;
    this.argBytes = argBytes;
    const { needs } = host.settings;
    this.#ownNeeds = typeof needs === 'function' ? new JobNeeds(needs, host.grid, this) : undefined;
    // `map` cannot see what nodes have. Only a job that must never move is held to a node that is too small.
    const mayMove = mappedTo && this.#ownNeeds && !this.neverMoves;
    this.#mappedTo = mayMove && this.#isTooLargeFor(mappedTo.id) ? undefined : mappedTo;
  }

  get id(): string {
    return `${this.#host.settings.id}/${this.index}`;
  }

  get arg(): unknown {
    return this.#host.code.decode(this.encodedArg);
  }

  get attempts(): readonly JobAttempt[] {
    return this.#setbacks.attempts;
  }

  get destination(): GridNode | undefined {
    return this.#setbacks.destination;
  }

  get isolation(): number {
    return this.#setbacks.isolation;
  }

  get steals(): number {
    return this.#setbacks.steals;
  }

  get rejections(): number {
    return this.#setbacks.rejections;
  }

  get lastRefusal(): number {
    return this.#setbacks.lastRefusal;
  }

  get needs(): Needs | undefined {
    if (!this.#ownNeeds) return this.#host.settings.needs as Needs | undefined;
    // A backup holds what the attempt that it races does.
    const { current, nextNumber } = this.underWay;
    return current ? this.#ownNeeds.latestOr(current.number) : this.#ownNeeds.of(nextNumber);
  }

  get needsNode(): boolean {
    return this.state === 'pending' || this.state === 'rerouted';
  }

  get chooser(): JobToPlace['chooser'] {
    if (this.destination) return 'policy';
    return this.#mappedTo ? 'map' : 'balancer';
  }

  get chosenNode(): GridNode | undefined {
    return this.destination ?? this.#mappedTo;
  }

  get wasTurnedAway(): boolean {
    return this.rejections > 0 || this.#setbacks.question?.reason === 'handed-back';
  }

  /** What the policy is, or was last, asked about. */
  get jobResult(): FailedJobResult {
    return (this.#setbacks.question as Question).jobResult;
  }

  /** In `failed`: why. */
  get error(): GridError {
    return this.#setbacks.error ?? (this.isLive ? this.snapshot().context.error : undefined) ?? jobFailed(this);
  }

  /** Puts the job's attempts in order across retries, each of which numbers them from 1 again. */
  roundOf(attempt: number): number {
    return this.#host.retries * 2 ** 32 + attempt;
  }

  /* What the chart asks. */

  get taskName(): string {
    return this.#host.settings.name;
  }

  get policyName(): string {
    return nameOfPolicy(this.#host.settings.policy);
  }

  get neverMoves(): boolean {
    return this.#host.settings.policy.spi.traits?.neverMoves ?? false;
  }

  get policyTimeout(): number {
    const { policyTimeout, policy } = this.#host.settings;
    const onPurpose = Math.max(
      policy.spi.traits?.waitsUpTo ?? 0,
      retryAfterOf(this.#setbacks.question?.jobResult.error),
    );
    return Math.min(LONGEST_DELAY, policyTimeout + onPurpose);
  }

  get nodes(): readonly GridNode[] {
    const { grid } = this.#host;
    return this.#ownNeeds ? grid.nodesFor(this.needs) : grid.nodes;
  }

  get topologyWait(): number {
    return this.#host.settings.topologyWait;
  }

  get isOversized(): boolean {
    const { hasStarted, isOver, grid } = this.#host;
    return hasStarted && !isOver && grid.nodes.length > 0 && this.nodes.length === 0;
  }

  explainUnmet(): string {
    return this.#host.grid.explainUnmet(this.needs ?? Needs.ONE_SLOT);
  }

  get reasonToMove(): JobSituation['reasonToMove'] {
    return this.#setbacks.question?.reason ?? 'failed';
  }

  get hadBackup(): boolean {
    return this.underWay.hadBackup;
  }

  verdictOn(event: ValueEvent | FailureEvent): Verdict {
    if (event.type === 'VALUE' && !this.#host.code.judges) return event.recorded ?? 'accept';
    if (event.type === 'FAILURE' && (event.thief || event.bystander || event.recorded === 'unjudged'))
      return 'unjudged';
    if (this.#judged?.event !== event) this.#judged = { event, verdict: this.#judge(event) };
    return this.#judged.verdict;
  }

  canAskPolicy(): boolean {
    return this.#host.hasStarted && !this.#host.isOver && (this.neverMoves || this.nodes.length > 0);
  }

  policyInput(): FailoverInput {
    const { settings, grid } = this.#host;
    const { nodes } = this;
    this.#ownSetbacks.offered = nodes;
    return {
      task: { id: settings.id, name: settings.name, usedNodes: grid.usedNodes },
      jobResult: this.jobResult,
      attempts: this.#setbacks.attemptsForPolicy,
      topology: [...nodes],
      asksForMore: this.#ownNeeds?.risesAt(this.underWay.nextNumber) ?? false,
      getBalancedNode: (nodes) => grid.balance(nodes, this),
      random: grid.random,
    };
  }

  standingOf(answer: unknown): NodeStanding {
    const nodeId = (answer as Partial<GridNode> | null | undefined)?.id ?? '';
    const standing = this.#isTooLargeFor(nodeId) ? 'unknown' : this.#host.grid.standingOf(nodeId);
    return standing !== 'live' && this.#setbacks.offered?.some(({ id }) => id === nodeId) ? 'just-left' : standing;
  }

  /* What the chart's transitions do. */

  beginAttempt(attempt: SentAttempt): void {
    const { commands } = this.#host;
    this.#mappedTo = undefined;
    this.underWay.begin(attempt);
    if (!commands.wants('job.dispatched')) return;
    commands.emit({ type: 'job.dispatched', index: this.index, attempt: attempt.number, node: attempt.node });
  }

  acceptValue(event: ValueEvent): void {
    const { commands } = this.#host;
    const { attempt, value, bytes, recorded } = event;
    this.#endAttempt(event, this.verdictOn(event), 'value');
    this.#host.accept(this.index, value, bytes);
    if (recorded || !commands.wants('job.finished')) return;
    commands.emit({ type: 'job.finished', index: this.index, attempt: attempt.number, node: attempt.node });
  }

  discardValue(event: ValueEvent): void {
    this.#endAttempt(event, 'skip', 'value');
  }

  recordFailure(event: ValueEvent | FailureEvent): void {
    const { commands } = this.#host;
    const verdict = this.verdictOn(event);
    const failure = this.#addFailure(event, verdict);
    const thief = event.type === 'FAILURE' ? event.thief : undefined;
    const details = event.type === 'VALUE' ? { value: event.value } : thief && { thief };
    this.#ask(thief ? 'stolen' : 'failed', failure, details);
    if (!thief && !event.recorded && commands.wants('job.failed'))
      commands.emit({ type: 'job.failed', index: this.index, ...failure });
  }

  recordLostCopy(event: FailureEvent): void {
    this.#addFailure(event, 'unjudged');
  }

  recordReturn({ attempt }: ReturnEvent): void {
    this.#mappedTo = undefined;
    this.underWay.end(attempt, false);
    this.#host.commands.attemptEnded(attempt);
    if (!this.destination) return;
    const error = new GridError('JOB_REJECTED', 'It was still waiting there, and was handed back.');
    this.#ask('handed-back', { attempt: attempt.number, node: attempt.node, cause: 'rejected', error });
  }

  recordDrop(event: DropEvent): void {
    if (event.type === 'GIVE_UP') this.#ownSetbacks.error = event.error;
    else if (!event.recorded && !this.#host.isOver) this.#host.commands.recordDrop(this.index);
  }

  forgetFailures(): void {
    this.#ownSetbacks.forgetFailures();
    this.underWay.restart();
  }

  requestBackup(): void {
    const busy = (this.underWay.current as SentAttempt).node;
    this.#host.commands.placeBackup(this, [busy, ...this.attempts.map(({ node }) => node)]);
  }

  reroute(node: GridNode): void {
    this.#ownSetbacks.destination = node;
  }

  protected entered(state: JobState, previous: JobState): void {
    // A new owner has taken over an attempt that the policy had placed.
    if (state === 'dispatched' && previous === 'awaitingNodes')
      this.#ownSetbacks.destination = this.underWay.current?.node;
    if (this.underWay.current && state !== 'dispatched' && state !== 'racing') this.#withdrawAll();
    this.#host.jobEntered(this, state, previous);
  }

  protected logic(): typeof jobMachine {
    const { spi } = this.#host.settings.policy;
    const machine = machineByPolicy.get(spi) ?? jobMachine.provide({ actors: { policy: spi as FailoverLogic } });
    machineByPolicy.set(spi, machine);
    return machine;
  }

  protected override promptChild(): FailoverLogic | undefined {
    const { spi } = this.#host.settings.policy;
    return spi.traits?.answersAtOnce ? (spi as FailoverLogic) : undefined;
  }

  protected initialContext(): JobChartContext {
    return { job: () => this };
  }

  protected interpreterOptions(): InterpreterOptions {
    return this.#host.commands.interpreterOptions(this.id);
  }

  protected override openEvents(): readonly string[] {
    return OPEN_EVENTS;
  }

  protected override errored(error: unknown): void {
    this.#host.fail(userCodeError(`The failover policy "${this.policyName}"`, error));
  }

  get #ownSetbacks(): Setbacks {
    if (this.#setbacks === NO_SETBACKS) this.#setbacks = new Setbacks();
    return this.#setbacks;
  }

  #isTooLargeFor(nodeId: string): boolean {
    const { settings, grid } = this.#host;
    return Boolean(settings.needs) && grid.standingOf(nodeId) === 'live' && !this.nodes.some(({ id }) => id === nodeId);
  }

  #judge(event: ValueEvent | FailureEvent): Verdict {
    const { number: attempt, node } = event.attempt;
    const outcome = event.type === 'VALUE' ? { value: event.value } : { cause: event.cause, error: event.error };
    try {
      const result = { index: this.index, arg: this.arg, node, attempt, ...outcome } as JobResult;
      return this.#host.judge(result, event);
    } catch (error) {
      this.#ownSetbacks.error = userCodeError(`Task "${this.taskName}"`, error);
      return 'fail';
    }
  }

  #addFailure(event: ValueEvent | FailureEvent, verdict: Verdict): JobAttempt & { error: JobAttempt['error'] } {
    const { number: attempt, node } = event.attempt;
    const { cause = 'bad-result', error, isolation } = event as Partial<FailureEvent>;
    const failure = { attempt, node, cause, error };
    this.#mappedTo = undefined;
    this.#ownSetbacks.addFailure(failure, this.roundOf(attempt), isolation);
    this.#endAttempt(event, verdict, failure);
    return failure;
  }

  #endAttempt(event: ValueEvent | FailureEvent, verdict: Verdict, outcome: 'value' | JobAttempt): void {
    const { commands } = this.#host;
    this.underWay.end(event.attempt, outcome === 'value' || outcome.cause !== 'rejected');
    if (event.recorded) return;
    // If result() threw there is no verdict to record, and a retry runs the job again.
    if (!this.#setbacks.error) commands.recordOutcome(this.index, event, verdict);
    commands.attemptEnded(event.attempt, outcome);
  }

  #ask(reason: Question['reason'], { attempt, node, cause, error }: JobAttempt, details?: object): void {
    const jobResult = { attempt, node, cause, error, index: this.index, arg: this.arg };
    this.#ownSetbacks.ask(reason, Object.assign(jobResult, details));
  }

  #withdrawAll(): void {
    for (const attempt of this.underWay.takeAll()) {
      attempt.withdraw();
      this.#host.commands.attemptEnded(attempt);
    }
  }
}
