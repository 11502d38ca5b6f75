import type { TaskDefinition } from '@rekindle/core';
import type { Origin, TaskRun } from '@rekindle/runtime';
import { Timeline } from '../timeline.js';
import { Caller } from './caller.js';
import { Cluster, type OriginSite } from './cluster.js';
import { Dice } from './dice.js';
import { Faults } from './faults.js';
import { leftoversOfProcesses, leftoversOfRetention, leftoversOfTasks } from './leaks.js';
import { Ledger } from './ledger.js';
import { LimitWatch } from './limit-watch.js';
import { machineOf } from './machine.js';
import type { Sabotage } from './sabotages.js';
import type { Scenario } from './scenario.js';
import { scenarioFor } from './seeds.js';
import { Story } from './story.js';
import { Stream } from './stream.js';
import { SUBTASK } from './subtask.js';
import { defineSimulatedTask } from './tasks.js';

/** How long tasks get to end once the faults are over. */
const TIME_TO_END = 30_000;
const TIME_TO_TIDY = 4000;
/** For a new node to look through a slow store twice. */
const TIME_TO_SETTLE = 1000;
const TIME_TO_STOP = 4000;
/** A retry that was waiting when its grid stopped may run out. */
const TIME_TO_FALL_SILENT = 250;
const LOOK_EVERY = 10;
const SETTLED = Promise.resolve();
/** Far more than any run takes. Past it, the grid is spinning. */
const MOST_STEPS = 500_000;

/** One seed's run: faults, then calm, then a stop. */
export class Simulation {
  readonly scenario: Scenario;
  readonly story: Story;
  readonly #clock = new Timeline();
  readonly #cluster: Cluster;
  readonly #faults: Faults;
  readonly #limits: LimitWatch;
  readonly #ledgers: Map<string, Ledger>;
  #hasExpired = false;
  #steps = 0;

  constructor(seed: number, sabotage: Sabotage = {}) {
    const dice = new Dice(seed);
    this.scenario = scenarioFor(seed, dice);
    this.story = new Story(this.#clock);
    this.#cluster = new Cluster(
      this.#clock,
      dice,
      this.scenario,
      this.story,
      (run, origin) => this.#runStarted(run, origin),
      sabotage,
    );
    this.#limits = new LimitWatch(this.#cluster);
    this.#faults = new Faults(this.#cluster);
    this.#ledgers = new Map(this.scenario.tasks.map((plan) => [plan.id, new Ledger(plan, this.#cluster)]));
    for (const ledger of this.#ledgers.values()) sabotage.meddle?.(ledger);
  }

  #runStarted(run: TaskRun, origin: Origin): void {
    const { clock } = origin.world;
    const machine = machineOf(clock);
    const [id = '', ...subtask] = run.outlet.id.split('/');
    const ledger = this.#ledgers.get(id);
    (subtask.length > 0 ? ledger?.stages : ledger)?.runStarted({ run, origin, machine });
    this.#limits.runStarted({ run, origin, machine });
    if (this.#hasExpired) this.story.violated('task-ends', `${run.outlet.id} runs again after it has expired`);
    if (run.journal && machine !== clock) this.#faults.adoptedOn(machine);
  }

  async run(): Promise<void> {
    const cluster = this.#cluster;
    const { scenario, story } = this;
    cluster.tasks.push(
      ...scenario.shapes.map((shape) => defineSimulatedTask(shape, cluster, this.#ledgers, this.#limits)),
      SUBTASK,
    );
    if (scenario.limits) cluster.tasks.push(this.#limits.endlessTask);
    const stream = scenario.stream && new Stream(cluster, scenario.stream);
    if (stream) cluster.tasks.push(stream.definition);
    for (const plan of scenario.nodes) cluster.addNode(plan);
    while (cluster.origins.length < scenario.origins) cluster.addOrigin();
    stream?.start();
    this.#limits.startEndlessTask();
    const callers = [...this.#ledgers.values()].map(
      (ledger) =>
        new Caller(cluster, ledger, cluster.tasks[scenario.shapes.indexOf(ledger.plan.shape)] as TaskDefinition),
    );

    await this.#waitFor(Number.POSITIVE_INFINITY, () => this.#faultsUnderWay());
    story.note('calm', 'only an adoption brings more faults');
    const hasRival = stream || scenario.limits?.endlessJobMs;
    await (hasRival ? this.#awaitAnswersBeside(stream, callers) : this.#awaitAnswers(callers));
    const succeeded = callers.filter(({ hasSucceeded }) => hasSucceeded).map(({ ledger }) => ledger.plan.id);
    await this.#awaitTidiness(() => leftoversOfTasks(cluster, succeeded));
    const repeaters = callers.filter(({ hasStoredAnswer }) => hasStoredAnswer);
    for (const caller of repeaters) caller.attachFrom(this.#anyOrigin());
    await this.#awaitAnswers(repeaters);
    await this.#endRetention();
    await this.#stop();
    story.note('end', `${this.#steps} steps, and the dice then gave ${cluster.dice.random()}`);
  }

  #faultsUnderWay(): string[] {
    this.#faults.ensureNode();
    return this.#faults.areOver ? [] : ['faults go on'];
  }

  #awaitAnswers(callers: readonly Caller[]): Promise<void> {
    // Each retry is a run of its own.
    const runs = 1 + Math.max(0, ...callers.map(({ ledger }) => ledger.plan.retriesAfter?.length ?? 0));
    return this.#expect('task-ends', runs * TIME_TO_END, () => this.#unanswered(callers));
  }

  /** A task that ends only once the stream and the endless task are gone was starved by them. */
  async #awaitAnswersBeside(stream: Stream | undefined, callers: readonly Caller[]): Promise<void> {
    const late = await this.#waitFor(TIME_TO_END, () => this.#unanswered(callers));
    if (stream) stream.isFlowing = false;
    this.#limits.endEndlessTask();
    await this.#awaitAnswers(callers);
    if (this.story.violations.length > 0) return;
    for (const complaint of late) this.story.violated('no-starvation', `${complaint} beside jobs without end`);
  }

  #unanswered(callers: readonly Caller[]): string[] {
    this.#faults.ensureNode();
    for (const caller of callers) if (caller.needsAnotherOrigin) caller.attachFrom(this.#anyOrigin());
    return callers.filter(({ isAnswered }) => !isAnswered).map(({ ledger }) => `${ledger.plan.id} has not ended`);
  }

  async #awaitTidiness(find: () => Promise<string[]>): Promise<void> {
    const cluster = this.#cluster;
    const leftovers = async () => [...this.#faultsUnderWay(), ...(await find())];
    if ((await this.#waitFor(TIME_TO_TIDY, leftovers)).length === 0) return;
    // What a process stored just before it went, for a task that had ended, stays until a node next starts.
    if (cluster.machines.some(({ isGoing, lostCoordinator }) => isGoing || lostCoordinator)) this.#faults.addNode();
    await this.#expect('no-leak', TIME_TO_TIDY, leftovers);
  }

  /** The work that failed tasks have kept must go, and none of it may run. */
  async #endRetention(): Promise<void> {
    const cluster = this.#cluster;
    if ((await leftoversOfRetention(cluster)).length === 0) return;
    // A day does not pass in an instant: a node has time to complete what a dying process left half done.
    if (cluster.machines.some(({ isGoing, lostCoordinator }) => isGoing || lostCoordinator)) this.#faults.addNode();
    do await this.#waitFor(Number.POSITIVE_INFINITY, () => this.#faultsUnderWay());
    while ((await this.#waitFor(TIME_TO_SETTLE, () => ['time passes'])).length > 0 && !this.#faults.areOver);
    await this.#awaitTidiness(() => leftoversOfTasks(cluster, []));
    this.story.note('store', 'the retention period is over');
    this.story.count('expiry');
    this.#hasExpired = true;
    cluster.store.endRetention();
    // A node tidies as it starts, which spares most runs the wait.
    if (cluster.dice.chance(0.8)) this.#faults.addNode();
    await this.#awaitTidiness(() => leftoversOfRetention(cluster));
  }

  #anyOrigin(): OriginSite {
    return this.#cluster.origins.find(({ machine }) => !machine.isGoing) ?? this.#cluster.addOrigin();
  }

  async #stop(): Promise<void> {
    const cluster = this.#cluster;
    const stopping = new Set<string>();
    for (const site of [...cluster.origins, ...cluster.nodes]) {
      if (!site.machine.isAlive) continue;
      const complaint = `${site.machine.name} has not stopped`;
      stopping.add(complaint);
      site.machine.isGoing = true;
      void ('client' in site ? site.client.stop() : site.node.drain()).then(() => stopping.delete(complaint));
    }
    await this.#expect('no-leak', TIME_TO_STOP, () => [...stopping]);
    await this.#expect('no-leak', TIME_TO_FALL_SILENT, () => leftoversOfProcesses(cluster));
  }

  async #expect(rule: 'task-ends' | 'no-leak', ms: number, complaints: () => string[] | Promise<string[]>) {
    for (const complaint of await this.#waitFor(ms, complaints)) this.story.violated(rule, complaint);
  }

  /** Lets time pass until there are no complaints, or for `ms`, and gives those that remain. A violation ends the run. */
  async #waitFor(ms: number, complaints: () => string[] | Promise<string[]>): Promise<string[]> {
    const deadline = this.#clock.now() + ms;
    while (this.story.violations.length === 0) {
      const remaining = await complaints();
      if (remaining.length === 0 || this.#clock.now() >= deadline) return remaining;
      await this.#advance(LOOK_EVERY);
    }
    return [];
  }

  /** After each timer, all promises settle: a tick that a microtask queues runs only once there are no more. */
  #advance(ms: number): Promise<void> {
    const end = this.#clock.now() + ms;
    this.#clock.setTimeout(() => {}, ms);
    return new Promise((resolve) => {
      const afterMicrotasks = (): void => process.nextTick(step);
      const step = (): void => {
        if (++this.#steps === MOST_STEPS) this.story.violated('task-ends', 'the grid spins');
        if (this.#steps < MOST_STEPS && this.#fireNext(end)) void SETTLED.then(afterMicrotasks);
        else resolve();
      };
      afterMicrotasks();
    });
  }

  #fireNext(end: number): boolean {
    try {
      return this.#clock.step(end);
    } catch (error) {
      this.story.uncaught(error);
      return true;
    }
  }
}
