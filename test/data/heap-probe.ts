import { setImmediate } from 'node:timers/promises';
import { GridTask, startGrid } from 'rekindle';

/* A program, run with --expose-gc, that prints how much heap an origin and its node hold around large tasks. */

function heapBytes(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

/** Each value takes `bytes` of heap. Gives the heap in use when the last one is folded. */
class Rows extends GridTask {
  left = 0;
  *split({ count, bytes }: { count: number; bytes: number }) {
    this.left = count;
    for (let index = 0; index < count; index++) yield bytes;
  }
  execute(bytes: number) {
    return 'x'.repeat(bytes);
  }
  initial() {
    return 0;
  }
  fold() {
    return --this.left === 0 ? heapBytes() : 0;
  }
}

const grid = await startGrid({ servers: process.argv[2], tasks: [Rows], isolation: 'inline' });
await grid.execute(Rows, { count: 1000, bytes: 1 });
const baseline = heapBytes();
const during = await grid.execute(Rows, { count: 2000, bytes: 20_000 }, { window: 64 });
await grid.execute(Rows, { count: 100_000, bytes: 1 });
await setImmediate();
console.log(JSON.stringify({ during: during - baseline, after: heapBytes() - baseline }));
await grid.stop();
