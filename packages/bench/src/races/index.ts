import { DURABLE } from './durable.js';
import { FEATURES } from './features.js';
import { PAYLOADS } from './payloads.js';
import type { Race } from './race.js';
import { SMALL_JOBS } from './small-jobs.js';

export const RACES: Record<string, Race> = { ...PAYLOADS, ...SMALL_JOBS, ...DURABLE, ...FEATURES };
