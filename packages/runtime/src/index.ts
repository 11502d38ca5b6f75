/* What the testing package builds on. Users get `public.ts`. */

export { resolveOptions } from './grid/resolve-options.js';
export { openGrid } from './grid/running-grid.js';
export type { SpawnWorker } from './ipc/worker.js';
export { WorkerNode } from './node/worker-node.js';
export { Member, type Placement } from './origin/member.js';
export { Origin } from './origin/origin.js';
export type { TaskActor } from './origin/task-actor.js';
export type { TaskRun } from './origin/task-run.js';
export { DEFAULT_TIMING, type Surroundings, type Timing } from './peer/surroundings.js';
export { delay, ignore } from './support/waiting.js';
export { inlineWorkers } from './worker/inline-worker.js';
