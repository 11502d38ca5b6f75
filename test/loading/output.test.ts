import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, writeFiles } from '../types/compiler.js';

const LINES = 5000;
/** Long enough for a job that did not wait for its reader to finish, and for its executor to be stopped. */
const READER_DELAY = 500;

test.each(['stdout', 'stderr'] as const)(
  'all that a finished job printed to %s reaches a slow reader',
  async (stream) => {
    const cwd = scratchFolder();
    const main = `import { GridTask, inExecutor, startGrid } from 'rekindle';
    export class Print extends GridTask {
      split() { return [${LINES}]; }
      execute(lines) { for (let n = 0; n < lines; n++) process.${stream}.write(String(n).padEnd(99, '火') + '\\n'); }
    }
    if (!inExecutor()) {
      const grid = await startGrid({ tasks: import.meta.url, nodes: 1, executors: 1 });
      await grid.execute(Print);
      await grid.stop();
    }`;
    writeFiles(cwd, [['main.mjs', main]]);
    const child = spawn(process.execPath, ['main.mjs'], { cwd });
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child[stream], 'readable');
    await setTimeout(READER_DELAY);
    const lines = (await text(child[stream])).trimEnd().split('\n');
    expect(lines.map((line) => Number.parseInt(line, 10))).toEqual([...Array(LINES).keys()]);
  },
);
