export { MemoryNetwork, type Route } from './network.js';
export { MemoryStore } from './store.js';
export type { MemoryTransport } from './transport.js';
export type { LinkSpeed } from './wire.js';
