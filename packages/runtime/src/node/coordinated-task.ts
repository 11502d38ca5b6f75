import { type GridError, JobFailoverError, NOT_ISOLATED, taskCancelled, taskTimedOut } from '@rekindle/core';
import { unsealThrown } from '@rekindle/protocol';
import type { ClaimOutcome } from '../durable/ownership.js';
import { DEADLINE_GRACE } from '../durable/status.js';
import type { AbortReason } from '../durable/subtasks.js';
import { type CoordinatorCall, type SubtaskTerms, tagOf } from '../ipc/coordinator-messages.js';
import type { Surroundings } from '../peer/surroundings.js';
import type { Answer } from '../support/calls.js';
import { Alarm, type Deferred, deferred } from '../support/waiting.js';

export interface CallListener {
  /** An ordinary subtask that has a timeout, or must not run twice, is about to run. */
  starting(terms: SubtaskTerms): void;
  answered(answer: Answer<unknown>): void;
}

/** What a task needs of the coordinator that it is in. */
export interface TaskRunner {
  /** By task id, the revision of its entry in the queue. */
  readonly owned: ReadonlyMap<string, number>;
  /** Gives the request's number. */
  call(message: CoordinatorCall, listener: CallListener): number;
  abort(request: number, reason: AbortReason): void;
  /** Aborts a request, and hears no more of it. */
  withdraw(request: number): void;
  remove(task: CoordinatedTask): void;
}

export interface TaskKeeper {
  readonly world: Pick<Surroundings, 'clock'>;
  /** No coordinator is left to cancel a durable subtask that ends with its parent's attempt. */
  cancel(id: string): void;
  /** It has no calls and no owner. */
  finished(task: CoordinatedTask): void;
}

interface Call {
  readonly message: CoordinatorCall;
  readonly result: Deferred<unknown>;
  /** Its number in the coordinator that has it now. */
  request?: number | undefined;
  isRepeatable: boolean;
  deadline?: Alarm;
  abortedWith?: AbortReason;
}

const isOrdinary = ({ message }: Call): boolean => message.type === 'run-subtask' && !message.parent;

/** A subtask or an adopted task, as its node keeps track of it. It outlives a coordinator: the next one gets its calls. */
export class CoordinatedTask {
  readonly id: string;
  readonly tag: number;
  /** For its next coordinator. */
  isolation = NOT_ISOLATED;
  /** It has blocked a coordinator, and had to give that up. */
  isBlocker = false;
  /** How often it has been moved to make room for others. */
  evictions = 0;
  /** The coordinators in a row that it alone has ended, and how many of its jobs had finished by then. */
  charges = { count: 0, finishedJobs: 0 };

  readonly #keeper: TaskKeeper;
  readonly #calls = new Set<Call>();
  readonly #finished = deferred();
  #runner: TaskRunner | undefined;
  #placedAt = 0;
  #hasFinished = false;

  constructor(id: string, keeper: TaskKeeper) {
    this.id = id;
    this.tag = tagOf(id);
    this.#keeper = keeper;
  }

  get runner(): TaskRunner | undefined {
    return this.#runner;
  }

  /** How long it has been in its coordinator. */
  get placedMs(): number {
    return this.#keeper.world.clock.now() - this.#placedAt;
  }

  get hasFinished(): boolean {
    return this.#hasFinished;
  }

  get finished(): Promise<void> {
    return this.#finished.promise;
  }

  /** Whether the store has its work, so that a move loses nothing. */
  get isDurable(): boolean {
    return ![...this.#calls].some(isOrdinary);
  }

  get isRepeatable(): boolean {
    return [...this.#calls].every(({ isRepeatable }) => isRepeatable);
  }

  /** Whether a coordinator may have stored or claimed it without saying so. */
  get isDurableSubtask(): boolean {
    return [...this.#calls].some((call) => call.message.type === 'run-subtask' && !isOrdinary(call));
  }

  get isBeingAdopted(): boolean {
    return [...this.#calls].some(({ message }) => message.type === 'adopt');
  }

  /** Known for a subtask. */
  get name(): string | undefined {
    for (const { message } of this.#calls) if (message.type === 'run-subtask') return message.call.name;
    return undefined;
  }

  call(message: CoordinatorCall, signal?: AbortSignal): Promise<unknown> {
    const call: Call = { message, result: deferred(), isRepeatable: message.type !== 'run-drafts' };
    this.#calls.add(call);
    this.#send(call);
    signal?.addEventListener('abort', () =>
      this.#abort(call, taskCancelled(this.name ?? '', undefined), signal.reason),
    );
    return call.result.promise;
  }

  placeIn(runner: TaskRunner): void {
    this.#runner = runner;
    this.#placedAt = this.#keeper.world.clock.now();
    for (const call of this.#calls) this.#send(call);
  }

  /** Takes it out of its coordinator, which has died or is blocked. `what` completes "its coordinator …". */
  displace(what: string): void {
    const { name } = this;
    this.#leave();
    for (const call of this.#calls) {
      if (call.abortedWith) this.#abandon(call);
      else if (!call.isRepeatable) {
        const message = `The coordinator of subtask "${name}" ${what}, and its policy does not let its jobs run again.`;
        this.#remove(call).reject(new JobFailoverError(message));
      }
    }
  }

  /** Gives up the calls that nobody waits for, which a blocked coordinator cannot answer. */
  dropAborted(): void {
    for (const call of this.#calls) if (call.abortedWith) this.#abandon(call);
    this.review();
  }

  /** Answers the calls to adopt it with `outcome`, and fails the others if there is an `error`. */
  turnAway(outcome: ClaimOutcome, error: Error | undefined): void {
    for (const call of this.#calls) {
      if (call.message.type === 'adopt') this.#remove(call).resolve(outcome);
      else if (error) this.#remove(call).reject(error);
    }
    this.review();
  }

  /** Whatever its coordinator still has of it no longer counts. */
  end(error: Error, outcome: ClaimOutcome): void {
    this.#leave();
    this.turnAway(outcome, error);
  }

  /** Call it when it may have finished. */
  review(): void {
    if (this.#hasFinished || this.#calls.size > 0 || this.#runner?.owned.has(this.id)) return;
    this.#hasFinished = true;
    this.#leave();
    this.#keeper.finished(this);
    this.#finished.resolve();
  }

  #send(call: Call): void {
    call.request = this.#runner?.call(call.message, {
      starting: (terms) => this.#starting(call, terms),
      answered: ({ value, error }) => {
        call.request = undefined;
        const result = this.#remove(call);
        if (error === undefined) result.resolve(value);
        else result.reject(unsealThrown(error));
        this.review();
      },
    });
  }

  /** The node keeps the deadline too, since a coordinator may be blocked, and a new one would count from the start. */
  #starting(call: Call, { name, timeout, isRepeatable }: SubtaskTerms): void {
    call.isRepeatable = isRepeatable;
    if (timeout === undefined || call.deadline) return;
    call.deadline = new Alarm(this.#keeper.world.clock);
    call.deadline.set(timeout + DEADLINE_GRACE, () => this.#abort(call, taskTimedOut(name, timeout), 'cancel'));
  }

  #abort(call: Call, error: GridError, reason: AbortReason): void {
    if (!this.#calls.has(call)) return;
    call.abortedWith = reason;
    call.result.reject(error);
    if (call.request === undefined) this.dropAborted();
    else this.#runner?.abort(call.request, reason);
  }

  #abandon(call: Call): void {
    const { message, abortedWith } = call;
    this.#remove(call);
    if (abortedWith === 'cancel' && message.type === 'run-subtask' && message.parent?.isDurable === false)
      this.#keeper.cancel(this.id);
  }

  #remove(call: Call): Deferred<unknown> {
    this.#withdraw(call);
    this.#calls.delete(call);
    call.deadline?.clear();
    return call.result;
  }

  #withdraw(call: Call): void {
    if (call.request !== undefined) this.#runner?.withdraw(call.request);
    call.request = undefined;
  }

  #leave(): void {
    const runner = this.#runner;
    for (const call of this.#calls) this.#withdraw(call);
    this.#runner = undefined;
    runner?.remove(this);
  }
}
