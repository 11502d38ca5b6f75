import { subscribe } from 'node:diagnostics_channel';
import { ProcessFamily } from './process-family.js';

/** A process that is busy for less than this share of the time only waits. */
const BUSY_SHARE = 0.25;

/** Gives a function that says whether, since its last call, this process has only waited. */
export function watchForWaiting(): () => boolean {
  const family = new ProcessFamily();
  let last = { loop: performance.eventLoopUtilization(), cpu: process.cpuUsage() };
  let hasSpawned = false;
  subscribe('child_process', () => {
    hasSpawned = true;
  });
  return () => {
    const { active, idle } = performance.eventLoopUtilization(last.loop);
    const { user, system } = process.cpuUsage(last.cpu);
    // The loop's own time misses other threads, and the CPU's misses a main thread that the system keeps waiting.
    const busyMs = Math.max(active, (user + system) / 1000);
    const wasIdle = busyMs < BUSY_SHARE * (active + idle) && !hasSpawned;
    last = { loop: performance.eventLoopUtilization(), cpu: process.cpuUsage() };
    hasSpawned = false;
    // A job that waits for a subprocess may well be keeping a core busy.
    return wasIdle && family.isEmpty;
  };
}
