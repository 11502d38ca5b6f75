/* What the soak's nodes serve. */

export { Crowd, HarmsCoordinator } from './culprit-tasks.js';
export { DurableReceipts, Pipeline, Receipts } from './tasks.js';
