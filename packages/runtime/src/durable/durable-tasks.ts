import { GridError, type TaskDefinition } from '@rekindle/core';
import { Fingerprint, seal, unseal } from '@rekindle/protocol';
import { refuseContradictions } from '../origin/job-rules.js';
import type { Origin } from '../origin/origin.js';
import type { RunPlan } from '../origin/run-plan.js';
import { ignore } from '../support/waiting.js';
import { DurableHandle, unknownTask } from './durable-handle.js';
import type { SpecRecord, TaskIdentityRecord } from './records.js';
import { StoredTask } from './stored-task.js';

/** Word of a task's end may be lost, so handles also look in the store this often. */
const TICKS_PER_CHECK = 4;

export interface AdoptionRequest {
  readonly id: string;
  /** The host that the node takes for dead. */
  readonly deadHost: string | undefined;
  /** Whether that is more than a probe's suspicion. */
  readonly certain: boolean;
}

export type AdoptionAnswer =
  | { readonly outcome: 'adopted' | 'ended' | 'not-served' }
  | { readonly outcome: 'owned'; readonly host: string | undefined };

/** An origin's durable tasks: those that it owns and those that it follows. */
export class DurableTasks {
  readonly #origin: Origin;
  readonly #host: string;
  readonly #handles = new Map<string, Set<DurableHandle>>();
  readonly #submissions = new Set<Promise<void>>();
  #ticks = 0;

  constructor(origin: Origin, host: string | undefined) {
    const { peer } = origin;
    this.#origin = origin;
    this.#host = host ?? peer.id;
    peer.on('task-progress', ({ id, progress }) => {
      for (const handle of this.#handles.get(id) ?? []) handle.hear(progress);
    });
    peer.on('task-ended', ({ id }) => {
      // A check that is under way may have looked too soon.
      for (const handle of this.#handles.get(id) ?? []) void handle.check().then(() => handle.check());
    });
    peer.detector.onTick(() => this.#heartbeat());
  }

  submit(plan: RunPlan, detach: boolean): DurableHandle {
    const { id, kind, options, policy } = plan;
    // Options that no owner could run with are refused before anything is stored.
    refuseContradictions(kind.definition.name, options, policy);
    const input = seal(plan.input, 'input');
    const { name, version } = kind.definition;
    const spec: SpecRecord = {
      submission: this.#origin.newId(),
      name,
      version,
      inputPrint: Fingerprint.of(unseal(input)),
      input,
      options,
      neverMoves: policy.spi.traits?.neverMoves ?? false,
      submittedAt: this.#origin.peer.world.clock.now(),
    };
    const handle = this.#follow(id, spec);
    const submission = this.#store(handle, spec, plan, detach)
      .catch((error) => handle.refuse(error))
      .then(() => void this.#submissions.delete(submission));
    this.#submissions.add(submission);
    return handle;
  }

  async attach(id: string): Promise<DurableHandle> {
    const stored = new StoredTask(this.#origin, id);
    // In this order, since the end is written before the spec is removed.
    const spec = await stored.readSpec();
    const end = await stored.readEnd();
    const identity = end ?? spec;
    if (!identity) throw unknownTask(id);
    this.#origin.assertRunning();
    const handle = this.#follow(id, identity);
    handle.actor.wake();
    handle.accept(identity);
    if (end) handle.finishWith(end);
    return handle;
  }

  /** Throws `UNKNOWN_SPI` if this process lacks an SPI that the task names. */
  async adopt(
    { id, deadHost, certain }: AdoptionRequest,
    served: ReadonlyMap<string, TaskDefinition>,
    disowned: () => void,
  ): Promise<AdoptionAnswer> {
    const stored = new StoredTask(this.#origin, id);
    const spec = await stored.readSpecOrClear();
    if (!spec) return { outcome: 'ended' };
    const definition = served.get(spec.name);
    if (!definition || definition.version !== spec.version) return { outcome: 'not-served' };
    const kind = this.#origin.kindOf(definition.taskClass);
    this.#origin.assertRunning();
    const handle = this.#follow(id, spec);
    handle.outlet.result.catch(ignore);
    handle.accept(spec);
    try {
      // Adoption fails a task that cannot rerun jobs, so suspicion is not enough.
      const outbid = await handle.own(kind, spec, this.#host, certain || !spec.neverMoves ? deadHost : undefined);
      if (outbid) return { outcome: 'owned', host: outbid.host };
      void handle.ownership?.over.then(disowned);
      return { outcome: handle.ownership ? 'adopted' : 'ended' };
    } finally {
      // Nobody here waits for the result, so the handle lasts only as long as the ownership.
      void Promise.resolve(handle.ownership?.over).then(() => this.#stopFollowing(handle));
    }
  }

  /** Resolves once every task submitted so far is stored and claimed, or has failed. */
  async storing(): Promise<void> {
    await Promise.all(this.#submissions);
  }

  async release(): Promise<void> {
    await this.storing();
    await Promise.all(this.#all().map(({ ownership }) => ownership?.release()));
  }

  halt(): void {
    for (const handle of this.#all()) this.#stopFollowing(handle);
  }

  #forget(handle: DurableHandle): void {
    const handles = this.#handles.get(handle.id);
    if (handles?.delete(handle) && handles.size === 0) this.#handles.delete(handle.id);
  }

  #stopFollowing(handle: DurableHandle): void {
    const message = `This grid was stopped, but durable task "${handle.name}" goes on. Follow it with grid.attach("${handle.id}").`;
    handle.actor.fail(new GridError('GRID_STOPPED', message));
  }

  #all(): DurableHandle[] {
    return [...this.#handles.values()].flatMap((handles) => [...handles]);
  }

  #follow(id: string, identity: TaskIdentityRecord): DurableHandle {
    const handle = new DurableHandle(this.#origin, id, identity, () => this.storing());
    handle.outlet.atEnd(() => this.#forget(handle));
    this.#handles.set(id, (this.#handles.get(id) ?? new Set()).add(handle));
    return handle;
  }

  async #store(handle: DurableHandle, spec: SpecRecord, { kind }: RunPlan, detach: boolean): Promise<void> {
    const { stored } = handle;
    let end = await stored.readEnd();
    const standing = end ?? (await stored.create(spec));
    if (standing === spec) {
      // An earlier task of this id may have ended, and been cleaned up, between those two steps.
      end = await stored.readEnd();
      if (end) await stored.cleanUp();
    }
    handle.accept(end ?? standing);
    if (end) handle.finishWith(end);
    if (standing !== spec || handle.actor.hasEnded) return;
    const { peer } = this.#origin;
    if (detach || this.#origin.isStopping)
      peer.notify(peer.world.subjects.adopters, { type: 'unowned', id: handle.id });
    else await handle.own(kind, spec, this.#host);
    this.#announceOwned([handle]);
  }

  #heartbeat(): void {
    if (this.#handles.size === 0) return;
    const handles = this.#all();
    this.#announceOwned(handles);
    for (const handle of handles) if (handle.ownership) handle.publishProgress();
    if (++this.#ticks % TICKS_PER_CHECK === 0) for (const handle of handles) void handle.check();
  }

  /** A coordinator's node does this for it, so that a long `reduce` there is not taken for death. */
  #announceOwned(handles: readonly DurableHandle[]): void {
    const { peer } = this.#origin;
    const ids = handles.filter(({ ownership }) => ownership).map(({ id }) => id);
    if (ids.length > 0 && this.#host === peer.id) peer.notify(peer.world.subjects.adopters, { type: 'owning', ids });
  }
}
