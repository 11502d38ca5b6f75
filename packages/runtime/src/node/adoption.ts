import { hasCode, messageOf, type ServedTask } from '@rekindle/core';
import { fileAbandoned } from '../durable/draft.js';
import type { ClaimOutcome } from '../durable/ownership.js';
import type { TaskStorage } from '../durable/stored-task.js';
import { isServedBy, type Lane, type TakenTask, type TaskQueue } from '../durable/task-queue.js';
import type { AdoptionRequest } from '../ipc/coordinator-messages.js';
import type { Peer } from '../peer/peer.js';
import { RecentMap } from '../support/recent-map.js';
import { Alarm, ignore, mapPaced } from '../support/waiting.js';
import { AdoptionRoom, type NodeLoadView } from './adoption-room.js';
import { Hosts } from './hosts.js';

/** Word of a new task may be lost, or may have gone to a node that has since left. */
const TICKS_PER_LOOK = 5;
const REVIEW_INTERVAL = 100;
/** Claims that are under way at once, so that other nodes get their share of a dead host's tasks. */
const MOST_AT_ONCE = 128;
const REFUSALS_REMEMBERED = 1024;

export interface AdoptionParts {
  /** Watches hosts. The node's own peer already watches some of them as origins. */
  readonly peer: Peer;
  readonly storage: TaskStorage;
  readonly queue: TaskQueue;
  readonly node: NodeLoadView & { readonly catalog: readonly ServedTask[] };
  canAdopt(): boolean;
  isBusyHost(host: string): boolean;
  adopt(request: AdoptionRequest): Promise<ClaimOutcome>;
  /** Resolves once the coordinator does not own the task. */
  whenDisowned(id: string): Promise<void>;
}

/** Takes durable tasks from the store's queue for the coordinator: a dead host's at once, and waiting ones as it has room. */
export class Adoption {
  readonly #parts: AdoptionParts;
  readonly #hosts: Hosts;
  readonly #room: AdoptionRoom;
  readonly #review: Alarm;
  /** The kinds that need an SPI which this node lacks. */
  readonly #declined = new Set<string>();
  /** What has been logged, by task. */
  readonly #refusals = new RecentMap<string, string>(REFUSALS_REMEMBERED);
  #claiming = 0;
  #hasJustClaimed = false;
  /** Whether the queue may hold something for this node. */
  #hasWork = false;
  /** Whether tasks wait there for want of room. Others are only on their way to some node. */
  #isBehind = false;
  #isLooking = false;
  #wantsLook = false;
  #hasPassedOn = false;
  #isStopped = false;
  #ticks = 0;

  constructor(parts: AdoptionParts) {
    const { peer } = parts;
    this.#parts = parts;
    this.#hosts = new Hosts(peer, () => this.look());
    this.#room = new AdoptionRoom(parts.node);
    this.#review = new Alarm(peer.world.clock);
    peer.listen(peer.world.subjects.adopters);
    peer.on('queued', () => this.#room.spare > 0 && this.look());
    peer.detector.onTick(() => {
      this.#hasPassedOn = false;
      if (++this.#ticks % TICKS_PER_LOOK === 0) this.look();
    });
    this.look();
  }

  /** This node alone has been told of a new task. With no room for it, it tells the others. */
  offered(): void {
    const { peer } = this.#parts;
    this.#hasWork = true;
    this.#isBehind ||= this.#room.spare <= 0;
    if (this.#room.spare > 0) this.look();
    else this.#reviewSoon();
    if ((this.#parts.node.isIdle() && !this.#isStopped) || this.#hasPassedOn) return;
    this.#hasPassedOn = true;
    peer.notify(peer.world.subjects.adopters, { type: 'queued' });
  }

  /** Takes room for up to `count` tasks that have not been queued, and says for how many. None may overtake those that have. */
  admit(kind: string, count: number): number {
    if (this.#isBehind || this.#isStopped || this.#declined.has(kind)) return 0;
    const admitted = Math.max(0, Math.min(count, this.#room.spare, this.#room.spareFor(kind)));
    this.#room.take(kind, admitted);
    this.#reviewSoon(true);
    return admitted;
  }

  /** So many of the admitted tasks are here no longer. */
  left(kind: string, count: number): void {
    this.#room.give(kind, count);
    if (this.#hasWork) this.look();
  }

  look(): void {
    this.#wantsLook = true;
    if (!this.#isLooking) void this.#keepLooking();
  }

  stop(): void {
    this.#isStopped = true;
    this.#review.clear();
  }

  async #keepLooking(): Promise<void> {
    this.#isLooking = true;
    while (this.#wantsLook && !this.#isStopped) {
      this.#wantsLook = false;
      await this.#takeSome().catch((error) => this.#refuse('', error, 'cannot look for durable tasks to adopt'));
    }
    this.#isLooking = false;
    this.#reviewSoon();
  }

  async #takeSome(): Promise<void> {
    const hosts = this.#hosts;
    const goneBefore = hosts.gone();
    const { lanes } = await this.#parts.queue.survey();
    hosts.found(new Set(lanes.flatMap(({ host }) => host ?? [])), goneBefore);
    const { catalog } = this.#parts.node;
    const ours = lanes.filter(
      (lane) => !this.#declined.has(lane.kind) && catalog.some((served) => isServedBy(lane, served)),
    );
    const orphaned = ours.filter(
      ({ host }) => host !== undefined && hosts.isGone(host) && !this.#parts.isBusyHost(host),
    );
    const waiting = ours.filter(({ host }) => host === undefined);
    this.#hasWork = orphaned.length + waiting.length > 0;
    // Their jobs are on nodes already, so they wait for no room.
    for (const lane of orphaned) await this.#takeFrom(lane, Number.POSITIVE_INFINITY);
    const room = Math.min(this.#room.spare, MOST_AT_ONCE - this.#claiming);
    let taken = 0;
    for (const lane of room > 0 ? await this.#inOrder(waiting) : []) {
      // More may be due from this lane before any from the next.
      taken ||= await this.#takeFrom(lane, this.#room.spare);
    }
    this.#isBehind = waiting.length > 0 && (taken >= room || (taken > 0 && waiting.length > 1));
  }

  /** By priority, and then oldest first. */
  async #inOrder(lanes: readonly Lane[]): Promise<readonly Lane[]> {
    if (lanes.length < 2) return lanes;
    const aged = await Promise.all(
      lanes.map(async (lane) => ({ lane, oldest: (await this.#parts.queue.peek(lane.key))?.revision ?? 0 })),
    );
    return aged.sort((a, b) => b.lane.priority - a.lane.priority || a.oldest - b.oldest).map(({ lane }) => lane);
  }

  /** Says how many it got. */
  async #takeFrom(lane: Lane, room: number): Promise<number> {
    const most = Math.min(room, lane.size, this.#room.spareFor(lane.kind), MOST_AT_ONCE - this.#claiming);
    if (most <= 0 || this.#isStopped || !this.#parts.canAdopt()) return 0;
    const tasks = await this.#parts.queue.take(lane.key, most);
    for (const task of tasks) void this.#adopt(lane, task);
    this.#wantsLook ||= tasks.length > 0;
    return tasks.length;
  }

  async #adopt(lane: Lane, task: TakenTask): Promise<void> {
    const { queue, whenDisowned } = this.#parts;
    this.#room.take(lane.kind);
    this.#claiming++;
    const outcome = await this.#claim(lane, task);
    // If this fails, or the entry is left as it is, it is handed out again when its lease ends.
    if (outcome !== 'refused') queue.settle(task, outcome === 'contested' ? 'again' : 'done').catch(ignore);
    this.#hasJustClaimed = true;
    if (--this.#claiming === MOST_AT_ONCE / 2) this.look();
    if (outcome === 'adopted') await whenDisowned(task.id);
    this.#room.give(lane.kind);
    if (this.#hasWork && outcome !== 'refused' && outcome !== 'contested') this.look();
  }

  /** `contested` also stands for a task that another node should have, and `ended` for drafts that now have entries of their own. */
  async #claim({ key, host, kind }: Lane, { id, from, drafts }: TakenTask): Promise<ClaimOutcome | 'refused'> {
    if (this.#isStopped) return 'contested';
    try {
      if (drafts) {
        const { storage, queue } = this.#parts;
        await mapPaced(await fileAbandoned(storage, drafts), (filed) => queue.add(key, { id: filed.id }));
        this.#hasWork = true;
        return 'ended';
      }
      const outcome = await this.#parts.adopt({ id, deadHost: host ?? from });
      if (outcome === 'contested' && host !== undefined) this.#hosts.spare(host);
      if (outcome === 'adopted') this.#parts.peer.world.log.info({ taskId: id }, 'adopted a durable task');
      return outcome;
    } catch (error) {
      this.#refuse(id, error, 'not adopting a durable task');
      if (hasCode(error, 'UNKNOWN_SPI')) this.#declined.add(kind);
      return this.#isStopped || this.#declined.has(kind) ? 'contested' : 'refused';
    }
  }

  #reviewSoon(hasNewTasks = this.#hasWork): void {
    if (this.#review.isSet || this.#isStopped || !hasNewTasks) return;
    this.#review.set(REVIEW_INTERVAL, () => {
      const wasFull = this.#room.spare <= 0;
      this.#room.review(this.#claiming > 0 || this.#hasJustClaimed || !this.#hasWork);
      this.#hasJustClaimed = false;
      if (wasFull && this.#room.spare > 0) this.look();
      this.#reviewSoon();
    });
  }

  #refuse(taskId: string, error: unknown, what: string): void {
    const reason = messageOf(error);
    if (this.#isStopped || this.#refusals.get(taskId) === reason) return;
    this.#refusals.set(taskId, reason);
    this.#parts.peer.world.log.warn({ taskId: taskId || undefined, reason }, what);
  }
}
