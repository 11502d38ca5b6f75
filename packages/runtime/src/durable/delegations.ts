import { decodeRecord, encodeRecord, STORE_FORMAT_VERSION } from '@rekindle/protocol';
import type { Origin } from '../origin/origin.js';
import { ChurningMap } from '../support/churning-map.js';
import { Alarm, delay, ignore } from '../support/waiting.js';
import { type DraftNews, decideDelegation, NONE_TAKEN, rescueDelegated } from './delegation.js';
import type { Enqueuer } from './enqueuer.js';
import { packDrafts } from './packed-drafts.js';
import type { DelegationRecord, SpecRecord } from './records.js';
import { StoredTask } from './stored-task.js';
import { waitingLane } from './task-queue.js';
import type { TaskWatch } from './task-watch.js';
import { TurnGroups } from './turn-groups.js';

/** In ms. A task that has neither ended nor been filed by then is looked for in the store. */
const NODE_PATIENCE = 1000;
/** In ms, between the looks for a draft that its owner has been asked to file. After the last it is rescued. */
const FILING_WAITS = [5, 20, 100, 400];

type DelegatingOrigin = Pick<Origin, 'peer' | 'store' | 'world' | 'newId'>;
type Fallback = Pick<Enqueuer, 'nextNodes' | 'storeAndAdd'>;
type Watch = Pick<TaskWatch, 'isExpected' | 'ended' | 'listen' | 'check' | 'finish'>;

/** A detached task that is not yet known to be in the store under its id. */
interface Delegated {
  readonly id: string;
  readonly spec: SpecRecord;
  readonly watch: Watch;
  /** Set while a node may have taken it. */
  sent: Sent | undefined;
  /** Resolves once other processes can find it, or it has ended. */
  filing: Promise<void> | undefined;
}

/** One delegation. */
interface Sent {
  readonly id: string;
  readonly tasks: readonly Delegated[];
  readonly alarm: Alarm;
  unsettled: number;
  decision?: Promise<DelegationRecord>;
  rescue?: Promise<unknown>;
}

/** The submitter's side of delegation. It answers for each task until that has ended, or has keys of its own. */
export class Delegations {
  readonly #origin: DelegatingOrigin;
  readonly #enqueuer: Fallback;
  readonly #groups: TurnGroups<Delegated>;
  readonly #tasks = new ChurningMap<string, Delegated>();
  readonly #sent = new ChurningMap<string, Sent>();

  constructor(origin: DelegatingOrigin, enqueuer: Fallback) {
    const { peer } = origin;
    this.#origin = origin;
    this.#enqueuer = enqueuer;
    this.#groups = new TurnGroups(peer, (lane, tasks) => this.#send(lane, tasks));
    peer.on('drafts-declined', ({ id, taken }) => {
      for (const task of this.#sent.get(id)?.tasks.slice(taken) ?? []) this.#fileSoon(task, true);
    });
    peer.on('drafts-settled', ({ news }) => {
      for (const each of decodeRecord(news, STORE_FORMAT_VERSION) as DraftNews[]) this.#heard(each);
    });
  }

  /** Gives the function that files the task. */
  add(id: string, spec: SpecRecord, watch: Watch): () => Promise<void> {
    const task: Delegated = { id, spec, watch, sent: undefined, filing: undefined };
    this.#tasks.set(id, task);
    watch.isExpected = true;
    this.#groups.add(waitingLane(spec, { version: spec.version }), task);
    return () => this.#file(task);
  }

  /** Resolves once other processes can find the task by its id. */
  file(id: string): Promise<void> | undefined {
    const task = this.#tasks.get(id);
    return task && this.#file(task);
  }

  fileAll(): Promise<unknown> {
    return Promise.allSettled([...this.#tasks.values()].map((task) => this.#file(task)));
  }

  halt(): void {
    for (const { alarm } of this.#sent.values()) alarm.clear();
  }

  #send(lane: string, group: readonly Delegated[]): void {
    const origin = this.#origin;
    const tasks = group.filter(({ filing }) => !filing);
    const { name, version } = (group[0] as Delegated).spec;
    const [node] = this.#enqueuer.nextNodes({ name, version: { version } }, 1);
    if (!node || tasks.length === 0 || origin.peer.closed) {
      for (const task of tasks) this.#fileSoon(task);
      return;
    }
    const sent: Sent = { id: origin.newId(), tasks, alarm: new Alarm(origin.world.clock), unsettled: tasks.length };
    this.#sent.set(sent.id, sent);
    for (const task of tasks) task.sent = sent;
    sent.alarm.set(NODE_PATIENCE, () => tasks.forEach((task) => void this.#fileSoon(task)));
    const drafts = encodeRecord(packDrafts(tasks.map(({ id, spec }) => ({ id, spec, journal: [] }))));
    origin.peer.tell(node, { type: 'drafts', id: sent.id, lane, count: tasks.length, drafts });
  }

  #heard({ id, end }: DraftNews): void {
    const task = this.#tasks.get(id);
    if (!task || task.filing) return;
    task.filing = Promise.resolve();
    this.#settled(task);
    if (end) {
      task.watch.ended(end);
      return;
    }
    task.watch.listen();
    void task.watch.check();
  }

  #fileSoon(task: Delegated, wasDeclined = false): void {
    this.#file(task, wasDeclined).catch(ignore);
  }

  #file(task: Delegated, wasDeclined = false): Promise<void> {
    task.filing ??= this.#store(task, wasDeclined ? undefined : task.sent)
      .catch((error) => {
        task.watch.finish({ error });
        throw error;
      })
      .finally(() => this.#settled(task));
    return task.filing;
  }

  async #store(task: Delegated, sent: Sent | undefined): Promise<void> {
    task.watch.listen();
    if (!sent) return this.#enqueuer.storeAndAdd(task.id, task.spec);
    sent.decision ??= decideDelegation(this.#origin, sent.id, NONE_TAKEN);
    const decision = await sent.decision;
    const isTaken = sent.tasks.indexOf(task) < decision.count && (await this.#fileTaken(task.id, sent, decision));
    if (!isTaken) await this.#enqueuer.storeAndAdd(task.id, task.spec);
    // Word of its end may have been lost.
    void task.watch.check();
  }

  /** Has the taker file its draft, or else rescues that. Says whether the store has the task after all. */
  async #fileTaken(id: string, sent: Sent, decision: DelegationRecord): Promise<boolean> {
    const { taker } = decision;
    const origin = this.#origin;
    const stored = new StoredTask(origin, id);
    const isFiled = async (): Promise<boolean> => Boolean((await stored.readSpec()) ?? (await stored.readEnd()));
    for (const wait of FILING_WAITS) {
      if (await isFiled()) return true;
      if (!taker || origin.peer.closed) break;
      origin.peer.tell(taker.origin, { type: 'task-changed', id });
      await delay(origin.world.clock, wait);
    }
    sent.rescue ??= rescueDelegated(origin, decision);
    await sent.rescue;
    return isFiled();
  }

  #settled({ id, sent }: Delegated): void {
    this.#tasks.delete(id);
    if (!sent || --sent.unsettled > 0) return;
    sent.alarm.clear();
    this.#sent.delete(sent.id);
  }
}
