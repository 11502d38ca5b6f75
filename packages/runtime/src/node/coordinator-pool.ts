import { NOT_ISOLATED } from '@rekindle/core';
import type { CoordinatedTask } from './coordinated-task.js';
import type { CoordinatorProcess } from './coordinator-process.js';

/**
 * Besides the coordinator that tasks share, a node has a few places for groups of suspects, and a few for tasks that
 * block the thread. While others wait, a place is kept for one `turn`, in ms. A task's turn doubles each time that it is
 * evicted, so whatever takes a finite time gets to finish, or to crash.
 */
const SUSPECTS = { places: 4, turn: 2000 };
const BLOCKERS = { places: 4, turn: 10_000 };
/** Whatever their state. Beyond the places, there is the shared one and one that is being emptied. */
const MOST_COORDINATORS = SUSPECTS.places + BLOCKERS.places + 2;

type Places = typeof SUSPECTS;

export interface PoolParts {
  /** `undefined` if none may be started now. */
  start(isolation: number): CoordinatorProcess | undefined;
  /** Ends it to make room. */
  evict(coordinator: CoordinatorProcess): void;
}

/** Finds each task a coordinator that suits its isolation, among a bounded number. */
export class CoordinatorPool {
  readonly #parts: PoolParts;
  readonly #coordinators = new Set<CoordinatorProcess>();
  /** Those that have a place for a blocker. */
  readonly #forBlockers = new Set<CoordinatorProcess>();
  readonly #waiting = new Set<CoordinatedTask>();

  constructor(parts: PoolParts) {
    this.#parts = parts;
  }

  get coordinators(): CoordinatorProcess[] {
    return [...this.#coordinators];
  }

  get waiting(): CoordinatedTask[] {
    return [...this.#waiting];
  }

  /** An isolated task goes to the back of the queue, so call `placeWaiting` afterwards. */
  add(task: CoordinatedTask): void {
    if (task.hasFinished || (task.isolation === NOT_ISOLATED && this.#place(task))) return;
    this.#waiting.add(task);
  }

  remove(task: CoordinatedTask): void {
    this.#waiting.delete(task);
  }

  /** Call it when there may be room, and now and then. */
  placeWaiting(): void {
    const wanted = new Set<Places>();
    for (const task of this.#waiting) {
      if (this.#place(task)) this.#waiting.delete(task);
      else wanted.add(task.isBlocker ? BLOCKERS : SUSPECTS);
    }
    for (const places of wanted) this.#makeRoom(places);
  }

  startShared(): void {
    if (!this.#withRoom(NOT_ISOLATED)) this.#start(NOT_ISOLATED);
  }

  /** Says whether a blocked coordinator may stay for the task that blocks it. */
  keepForBlocker(coordinator: CoordinatorProcess): boolean {
    if (this.#forBlockers.size < BLOCKERS.places) this.#forBlockers.add(coordinator);
    return this.#forBlockers.has(coordinator);
  }

  unblocked(coordinator: CoordinatorProcess): void {
    this.#forBlockers.delete(coordinator);
  }

  exited(coordinator: CoordinatorProcess): void {
    this.#coordinators.delete(coordinator);
    this.#forBlockers.delete(coordinator);
  }

  #place(task: CoordinatedTask): boolean {
    const coordinator = this.#withRoom(task.isolation) ?? this.#startFor(task);
    coordinator?.add(task);
    return coordinator !== undefined;
  }

  /** The oldest, so that one which only stood in for it falls idle. */
  #withRoom(isolation: number): CoordinatorProcess | undefined {
    for (const one of this.#coordinators) if (one.isolation === isolation && one.hasRoom) return one;
    return undefined;
  }

  #startFor({ isolation, isBlocker }: CoordinatedTask): CoordinatorProcess | undefined {
    if (isolation !== NOT_ISOLATED && !this.#hasPlace(isBlocker ? BLOCKERS : SUSPECTS)) return undefined;
    const coordinator = this.#start(isolation);
    if (coordinator && isBlocker) this.#forBlockers.add(coordinator);
    return coordinator;
  }

  #start(isolation: number): CoordinatorProcess | undefined {
    const coordinator = this.#coordinators.size < MOST_COORDINATORS ? this.#parts.start(isolation) : undefined;
    if (coordinator) this.#coordinators.add(coordinator);
    return coordinator;
  }

  #hasPlace(places: Places): boolean {
    return this.#in(places).length < places.places;
  }

  /** Oldest first. Shared ones beyond the first stood in for a blocked one, and count as groups. */
  #in(places: Places): CoordinatorProcess[] {
    if (places === BLOCKERS) return [...this.#forBlockers];
    const shared = this.#withRoom(NOT_ISOLATED);
    return this.coordinators.filter((one) => one !== shared && !one.isBlocked && !this.#forBlockers.has(one));
  }

  #makeRoom(places: Places): void {
    const taken = this.#in(places);
    const isEnding = (one: CoordinatorProcess): boolean => !one.isResponsive && !one.isBlocked;
    const isFull = taken.length >= places.places || this.#coordinators.size >= MOST_COORDINATORS;
    if (!isFull || taken.some(isEnding)) return;
    const hasHadTurn = ({ placedMs, evictions }: CoordinatedTask): boolean => placedMs >= places.turn * 2 ** evictions;
    const movable = taken.filter(({ state, tasks }) => {
      return state !== 'loading' && [...tasks].every((task) => hasHadTurn(task) && task.isRepeatable);
    });
    // Durable tasks lose nothing by a move.
    const chosen = movable.find(({ tasks }) => [...tasks].every(({ isDurable }) => isDurable)) ?? movable[0];
    if (chosen) this.#parts.evict(chosen);
  }
}
