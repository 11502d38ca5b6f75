import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { startProcess } from '../support/processes.js';
import { ROOT, scratchFolder, writeFiles } from '../types/compiler.js';

const preload = (name: string) => `(globalThis.preloaded ??= []).push('${name}');`;
const COUNTED = `require('node:fs').appendFileSync(__dirname + '/trail', require('node:worker_threads').isMainThread + ' ');`;

function project(): string {
  const folder = scratchFolder();
  const rekindle = JSON.stringify(pathToFileURL(join(ROOT, 'dist/index.js')).href);
  const imports = { '#db': { staging: './staging.js', default: './live.js' } };
  const files = {
    'package.json': JSON.stringify({ type: 'module', imports }),
    'staging.js': `export default 'staging';`,
    'live.js': `export default 'live';`,
    'imported.js': preload('imported'),
    'required.cjs': preload('required'),
    'counted.cjs': COUNTED,
    'elsewhere/.keep': '',
    'tasks.js': `import { basename } from 'node:path';
      import { GridTask } from ${rekindle};
      import db from '#db';
      export class Look extends GridTask {
        split() { return [0]; }
        execute() { return { db, preloaded: globalThis.preloaded, flags: process.execArgv, in: basename(process.cwd()) }; }
      }`,
    'main.js': `import { startGrid } from ${rekindle};
      import { Look } from './tasks.js';
      process.chdir('elsewhere');
      const grid = await startGrid({ tasks: '../tasks.js', nodes: 1, executors: 1 });
      const [seen] = await grid.execute(Look);
      await grid.stop();
      console.log(JSON.stringify(seen));`,
  };
  writeFiles(folder, Object.entries(files));
  return folder;
}

async function seenByJob(cwd: string, flags: string[], env: Record<string, string> = {}) {
  const caller = startProcess([...flags, 'main.js'], { cwd, env });
  const seen = JSON.parse(await caller.line(/^{"db"/));
  caller.signal('SIGTERM');
  await caller.exited;
  return seen;
}

test("a job loads code by its caller's flags, even after the caller has changed directory", async () => {
  const seen = await seenByJob(project(), ['-C', 'staging', '--import', './imported.js', '--require=./required.cjs']);
  expect(seen).toMatchObject({ db: 'staging', preloaded: ['required', 'imported'], in: 'elsewhere' });
});

test.each(['--inspect=127.0.0.1:0', '--watch', '--max-old-space-size=900'])(
  '%s stays with the caller',
  async (flag) => {
    expect(await seenByJob(project(), [flag, '--conditions=staging'])).toMatchObject({
      flags: ['--conditions=staging'],
    });
  },
);

test('a preload from NODE_OPTIONS runs once in the caller and once in the executor, and in no other thread', async () => {
  const folder = project();
  await seenByJob(folder, [], { NODE_OPTIONS: `--require ${JSON.stringify(join(folder, 'counted.cjs'))}` });
  expect(readFileSync(join(folder, 'trail'), 'utf8')).toBe('true true ');
});
