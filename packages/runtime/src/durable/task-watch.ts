import { LONGEST_DELAY, type TaskProgress } from '@rekindle/core';
import { decodeRecord, type OpenState, type Sealed, STORE_FORMAT_VERSION } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import { ChurningMap } from '../support/churning-map.js';
import { visitInRotation } from '../support/rotation.js';
import { Alarm, ignore } from '../support/waiting.js';
import { NO_PROGRESS } from './ending.js';
import type { EndRecord, SpecRecord, StatusRecord } from './records.js';
import { DEADLINE_GRACE, isServed, openStateOf, readTask, type TaskReading, unknownTask } from './status.js';
import { StoredTask } from './stored-task.js';

type WatchingOrigin = Pick<Origin, 'store' | 'world' | 'peer' | 'roster'>;

/** Makes sure that the store has the task under its id, if it is a draft of this process. */
type FileDraft = (id: string) => Promise<void>;

/** What this process knows of one durable task. All of its handles here read from it. */
export class TaskWatch {
  readonly id: string;
  progress = NO_PROGRESS;
  failures: Sealed;
  /** Set once: the task's end, or why it can be followed no further. */
  outcome: { readonly end: EndRecord } | { readonly error: unknown } | undefined;
  /** Set by a handle that is polled and not observed, which is worth one more look in the store. */
  wasPolled = false;
  /** Set while it is delegated. A look in the store would then call it back from its node. */
  isExpected = false;
  /** As last read from the store. */
  reading: TaskReading | undefined;

  readonly #origin: WatchingOrigin;
  readonly #observers = new Set<() => void>();
  readonly #close: () => void;
  readonly #file: FileDraft;
  #task: { readonly spec: SpecRecord; readonly status?: StatusRecord | undefined } | undefined;
  #ownersState: StatusRecord['state'] | undefined;
  #stopListening: (() => void) | undefined;
  #retries = 0;
  #handles = 0;
  #deadline: { readonly alarm: Alarm; at: number } | undefined;
  #checking: Promise<void> | undefined;
  #nextCheck: Promise<void> | undefined;

  constructor(origin: WatchingOrigin, id: string, file: FileDraft, onClose: () => void) {
    this.#file = file;
    this.#origin = origin;
    this.id = id;
    this.#close = () => {
      this.#stopListening?.();
      this.#stopListening = ignore;
      this.#deadline?.alarm.clear();
      onClose();
    };
  }

  get isObserved(): boolean {
    return this.#observers.size > 0;
  }

  get state(): OpenState {
    const task = this.#task;
    return openStateOf(this.#ownersState, !task || isServed(task.spec, task.status, this.#origin.roster.live));
  }

  /** Needless while this process owns the task. */
  listen(): void {
    this.isExpected = false;
    this.#stopListening ??= this.#origin.peer.listen(this.#origin.world.subjects.task(this.id));
  }

  /** The watch lasts until the task ends, or each `hold` has had its `drop`. */
  hold(): void {
    this.#handles++;
  }

  drop(): void {
    if (--this.#handles === 0) this.#close();
  }

  observe(observer: () => void): void {
    this.#observers.add(observer);
    this.#setDeadline();
  }

  unobserve(observer: () => void): void {
    this.#observers.delete(observer);
  }

  /** For a task that has just been stored, and so need not be read. */
  submitted(spec: SpecRecord): void {
    this.#task = { spec };
    this.#expect(spec.options.timeout ?? Number.POSITIVE_INFINITY);
  }

  progressed(state: StatusRecord['state'], progress: TaskProgress, retries: number): void {
    const settled = ({ completed, dropped }: TaskProgress): number => completed + dropped;
    if (this.outcome || retries < this.#retries) return;
    if (retries === this.#retries && settled(progress) < settled(this.progress)) return;
    const hasNewFailures = progress.dropped > this.progress.dropped && this.isObserved && state !== 'ended';
    this.#retries = retries;
    this.#ownersState = state;
    this.progress = progress;
    this.changed();
    if (hasNewFailures && this.#task?.spec.options.partialResults) void this.check();
  }

  /** From an owner, which may still be that of the run before a retry. */
  ended(end: EndRecord): void {
    // Until the store has been read, it is not known whether the task has been retried since.
    if (!this.#task) void this.check();
    else if ((end.retries ?? 0) >= this.#retries) this.finish({ end });
  }

  finish(outcome: NonNullable<TaskWatch['outcome']>): void {
    if (this.outcome) return;
    this.outcome = outcome;
    this.#close();
    this.changed();
  }

  changed(): void {
    for (const observer of [...this.#observers]) observer();
  }

  /** Reads the store. A read that is under way may have looked too soon, so another follows it. */
  check(): Promise<void> {
    if (this.outcome) return Promise.resolve();
    if (this.#checking) {
      this.#nextCheck ??= this.#checking.then(() => {
        this.#nextCheck = undefined;
        return this.check();
      });
      return this.#nextCheck;
    }
    this.#checking = this.#read()
      .catch((error) => this.finish({ error }))
      .then(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  async #read(): Promise<void> {
    await this.#file(this.id);
    const reading = await readTask(this.#origin, new StoredTask(this.#origin, this.id));
    if (!reading) throw unknownTask(this.id);
    this.reading = reading;
    if (reading.end) {
      this.finish({ end: reading.end });
      return;
    }
    const { spec, status, msLeft } = reading;
    this.#task = { spec: { ...spec, input: undefined }, status };
    this.failures = status?.failures;
    this.#expect(msLeft);
    if (status) this.progressed(status.state, status.progress, status.retries);
    this.changed();
  }

  #expect(msLeft: number): void {
    if (!Number.isFinite(msLeft) || this.outcome) return;
    const { clock } = this.#origin.world;
    this.#deadline = { alarm: this.#deadline?.alarm ?? new Alarm(clock), at: clock.now() + msLeft };
    this.#setDeadline();
  }

  /** The task may have no owner to end it at its deadline. Reading it then does. */
  #setDeadline(): void {
    if (!this.#deadline || !this.isObserved || this.outcome) return;
    const ms = Math.max(0, this.#deadline.at + DEADLINE_GRACE - this.#origin.world.clock.now()) + 1;
    this.#deadline.alarm.set(Math.min(ms, LONGEST_DELAY), () => void this.check());
  }
}

/** The durable tasks that one origin follows. */
export class TaskWatches {
  readonly #origin: WatchingOrigin;
  /** The last of an id's watches is that of its latest run. */
  readonly #byId = new ChurningMap<string, TaskWatch[]>();
  readonly #file: FileDraft;
  #haltError: ((id: string) => Error) | undefined;
  #rosterVersion = 0;

  constructor(origin: WatchingOrigin, file: FileDraft) {
    this.#file = file;
    const { peer } = origin;
    this.#origin = origin;
    peer.on('task-progress', ({ id, state, progress, retries }) => {
      for (const watch of this.of(id)) watch.progressed(state, progress, retries);
    });
    peer.on('task-changed', ({ id, end }) => {
      for (const watch of this.of(id)) {
        if (end) watch.ended(decodeRecord(end, STORE_FORMAT_VERSION) as EndRecord);
        else void watch.check();
      }
    });
    peer.detector.onTick(() => this.#noteRosterChange());
    // Word of a task's end may be lost.
    visitInRotation(
      peer.detector,
      () => this.#observed(),
      (watch) => {
        if (watch.isExpected) return;
        watch.wasPolled = false;
        void watch.check();
      },
    );
  }

  of(id: string): readonly TaskWatch[] {
    return this.#byId.get(id) ?? [];
  }

  /** Gives a watch that is held once. `isNewRun` shares none that may be about to hear of an earlier run's end. */
  hold(id: string, isNewRun: boolean): TaskWatch {
    let watch = isNewRun ? undefined : this.of(id).at(-1);
    if (!watch) {
      const opened: TaskWatch = new TaskWatch(this.#origin, id, this.#file, () => this.#remove(opened));
      this.#byId.set(id, [...this.of(id), opened]);
      watch = opened;
    }
    watch.hold();
    if (this.#haltError) watch.finish({ error: this.#haltError(id) });
    return watch;
  }

  halt(errorFor: (id: string) => Error): void {
    this.#haltError = errorFor;
    for (const watch of [...this.#byId.values()].flat()) watch.finish({ error: errorFor(watch.id) });
  }

  #remove(watch: TaskWatch): void {
    const others = this.of(watch.id).filter((other) => other !== watch);
    if (others.length > 0) this.#byId.set(watch.id, others);
    else this.#byId.delete(watch.id);
  }

  *#observed(): Generator<TaskWatch> {
    for (const watches of this.#byId.values())
      yield* watches.filter(({ isObserved, wasPolled }) => isObserved || wasPolled);
  }

  #noteRosterChange(): void {
    const { version } = this.#origin.roster;
    if (version !== this.#rosterVersion) for (const watch of this.#observed()) watch.changed();
    this.#rosterVersion = version;
  }
}
