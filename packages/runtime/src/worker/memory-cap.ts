/** Buffers live outside the heap, so a worker may grow beyond its heap limit by this factor. */
const GROWTH = 1.5;
/** Room for Node itself, and for garbage that the heap limit will collect. */
const ALLOWANCE_MIB = 192;

/** The resident size at which a worker with this heap limit is killed. Both are in MiB. */
export const residentCap = (heap: number): number => heap * GROWTH + ALLOWANCE_MIB;

/** The largest heap limit that keeps a worker within this resident size. */
export const heapWithin = (resident: number): number => Math.floor((resident - ALLOWANCE_MIB) / GROWTH);
