import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import type { Clock } from '@rekindle/core';

/** Returns a function that says whether a subprocess started since a given time still runs. */
export function trackSubprocesses(clock: Clock): (time: number) => boolean {
  const startTimes = new Map<ChildProcess, number>();
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    startTimes.set(child, clock.now());
    // Not `exit`: a shell's own children hold its pipes open after it.
    child.once('close', () => startTimes.delete(child));
  });
  return (time) => [...startTimes.values()].some((startTime) => startTime >= time);
}
