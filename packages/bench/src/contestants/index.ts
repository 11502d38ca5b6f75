import type { Contestant } from './contestant.js';

/** Each process loads only its own contestant. */
export const CONTESTANTS = {
  Rekindle: async () => (await import('./rekindle.js')).rekindle,
  'Rekindle inline': async () => (await import('./rekindle.js')).rekindleInline,
  'Rekindle durable': async () => (await import('./rekindle.js')).rekindleDurable,
  'Rekindle detached': async () => (await import('./rekindle.js')).rekindleDetached,
  'Rekindle embedded': async () => (await import('./rekindle.js')).rekindleEmbedded,
  Moleculer: async () => (await import('./moleculer.js')).moleculer,
  'Moleculer CBOR': async () => (await import('./moleculer.js')).moleculerCbor,
  Piscina: async () => (await import('./piscina.js')).piscina,
  'BullMQ queue': async () => (await import('./bullmq.js')).bullmq,
  'BullMQ Flows': async () => (await import('./bullmq.js')).bullmqFlows,
  'Bare NATS': async () => (await import('./bare-nats.js')).bareNats,
} satisfies Record<string, () => Promise<Contestant>>;

export type ContestantName = keyof typeof CONTESTANTS;
