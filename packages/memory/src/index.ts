export { MemoryNetwork, type MemoryNetworkOptions, type Route } from './network.js';
export { MemoryStore, type MemoryStoreOptions } from './store.js';
export type { MemoryTransport } from './transport.js';
