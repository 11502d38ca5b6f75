/* What the testing package builds on. Users get `public.ts`. */

export { Client } from './client/client.js';
export { resolveOptions } from './grid/resolve-options.js';
export { openGrid } from './grid/running-grid.js';
export { tagOf } from './ipc/coordinator-messages.js';
export type { SpawnWorker } from './ipc/worker.js';
export type { Ticket } from './membership/tickets.js';
export { WorkerNode } from './node/worker-node.js';
export type { Origin, RunObserver } from './origin/origin.js';
export type { SubmittedTask } from './origin/task-outlet.js';
export type { TaskRun } from './origin/task-run.js';
export { DEFAULT_TIMING, type Surroundings, type Timing } from './peer/surroundings.js';
export { delay, ignore } from './support/waiting.js';
export { inlineWorkers } from './worker/inline-worker.js';
