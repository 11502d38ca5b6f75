import type { Grid, TaskHandle } from 'rekindle';
import { say } from './status-line.js';

/** Longer than nodes take to answer a new origin. */
const ASK_EVERY = 2000;

/** Says why the task has no node, once for each reason, until the returned function is called. A durable one could wait for ever. */
export function tellWaitReasons(grid: Grid, task: TaskHandle): () => void {
  const told = new Set<string>();
  let isAsking = false;
  let isOver = false;
  const timer = setInterval(async () => {
    if (isAsking || task.getSnapshot().value !== 'waitingForNodes') return;
    isAsking = true;
    const reason = (await grid.admin.task(task.id).catch(() => undefined))?.waitsFor;
    isAsking = false;
    if (isOver || !reason || told.has(reason)) return;
    told.add(reason);
    say(`Waits for: ${reason}`);
  }, ASK_EVERY);
  return () => {
    isOver = true;
    clearInterval(timer);
  };
}
