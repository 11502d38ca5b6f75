import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { GridTask } from 'rekindle';
import { expect, test } from 'vitest';
import { failureOf, testGrid } from '../support/grids.js';
import { scratchFolder, writeFiles } from '../types/compiler.js';

/** The origin's side of the task in `release`. Each job says which release the file that it names is from. */
class Which extends GridTask {
  split(files: string[]) {
    return files;
  }
  execute(_file: string): string {
    throw new Error('This runs in executors.');
  }
}

const release = (name: string) => ({
  'tasks.mjs': `import { createRequire } from 'node:module';
    import { GridTask } from 'rekindle';
    import helper from './helper.mjs';
    import dependency from 'dependency';
    const require = createRequire(import.meta.url);
    const READ = {
      tasks: () => '${name}',
      helper: () => helper,
      dependency: () => dependency,
      imported: async () => (await import('./imported.mjs')).default,
      required: () => require('./required.cjs'),
      data: () => require('./data/' + 'rows.json'),
    };
    export class Which extends GridTask { execute(file) { return READ[file](); } }`,
  'helper.mjs': `export default '${name}';`,
  'imported.mjs': `export default '${name}';`,
  'required.cjs': `module.exports = '${name}';`,
  'data/rows.json': `"${name}"`,
  'node_modules/dependency/package.json': `{ "description": "${name}" }`,
  'node_modules/dependency/index.js': `module.exports = '${name}';`,
});

const FILES = ['tasks', 'helper', 'dependency', 'imported', 'required'];
const changed = (file: string) => expect.stringContaining(`${file} has changed since this node started`);

async function serve(recycleAfter?: number) {
  const root = scratchFolder();
  writeFiles(join(root, 'r1'), Object.entries(release('r1')));
  symlinkSync('r1', join(root, 'current'));
  const grid = await testGrid({ tasks: join(root, 'current/tasks.mjs'), nodes: 1, executors: 1, recycleAfter });
  const overwrite = (name: string, only = /./) =>
    writeFiles(
      join(root, 'r1'),
      Object.entries(release(name)).filter(([path]) => only.test(path)),
    );
  return { root, grid, overwrite };
}

test('after a symlink deploy, new executors and late imports keep to the old release', async () => {
  const { root, grid } = await serve(2);
  writeFiles(join(root, 'r2'), Object.entries(release('r2')));
  symlinkSync('r2', join(root, 'next'));
  renameSync(join(root, 'next'), join(root, 'current'));
  expect(await grid.execute(Which, FILES)).toEqual(FILES.map(() => 'r1'));
});

test('files that are written again unchanged, and data that a job finds by itself, are no new release', async () => {
  const { grid, overwrite } = await serve(3);
  overwrite('r1');
  overwrite('r2', /^data/);
  expect(await grid.execute(Which, [...FILES, 'data'])).toEqual([...FILES.map(() => 'r1'), 'r2']);
});

test.for([
  ['helper', 'helper.mjs'],
  ['dependency', 'package.json'],
] as const)('a node whose %s is overwritten starts no executor on it, and stops', async ([part, file]) => {
  const { grid, overwrite } = await serve(1);
  const [node] = grid.localNodes;
  overwrite('r2', new RegExp(part));
  expect(await grid.execute(Which, [part])).toEqual(['r1']);
  const next = failureOf(grid.execute(Which, [part]));
  expect(await failureOf(node!.stopped)).toMatchObject({ code: 'MODULE_FAILED', message: changed(file) });
  await grid.stop();
  expect(await next).toMatchObject({ code: 'TASK_CANCELLED' });
});

test('a running executor serves what it has loaded, and hands on a job that would load a changed file', async () => {
  const { grid, overwrite } = await serve();
  overwrite('r2');
  expect(await grid.execute(Which, ['tasks', 'helper'])).toEqual(['r1', 'r1']);
  for (const [part, file] of [
    ['imported', 'imported.mjs'],
    ['required', 'required.cjs'],
  ] as const) {
    expect(await failureOf(grid.execute(Which, [part]))).toMatchObject({
      code: 'FAILOVER_REFUSED',
      message: changed(file),
    });
  }
});
