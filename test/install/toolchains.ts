import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNPM } from '@rekindle/tooling';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { testGrid, testServer } from '../support/grids.js';
import { CLEAN, compile, ROOT, writeFiles } from '../types/compiler.js';
import { run } from './commands.js';

/* What users' tools make of the packed package. `install.test.ts` installs it once for all of these. */

const DOUBLE = 'class Double extends GridTask { split() { return [21]; } execute(n) { return n * 2; } }';
const ONE_EXECUTOR = ['--nodes', '1', '--executors', '1'];

const MONEY = `
class Money { #cents; constructor(cents) { this.#cents = cents; } get cents() { return this.#cents; } }
registerType(Money, { name: 'money', encode: (money) => money.cents, decode: (cents) => new Money(cents) });
class Pay extends GridTask { split() { return [new Money(21)]; } execute(money) { return new Money(money.cents * 2); } }`;

const JEST_TESTS = `
test('the test grid', async () => {
  const grid = await startTestGrid({ tasks });
  expect(await grid.execute(Pay)).toStrictEqual([expect.any(Money)]);
  await grid.stop();
});
test('executor processes', async () => {
  const grid = await startGrid({ tasks, nodes: 1, executors: 1 });
  expect((await grid.execute(Pay))[0].cents).toBe(42);
  await expect(grid.execute(Pay, 0, { timeout: 'soon' })).rejects.toBeInstanceOf(GridError);
  await grid.stop();
}, 30_000);`;

export function describeToolchains(project: string): void {
  function folderWith(name: string, files: Record<string, string | object>): string {
    const texts = Object.entries(files).map(
      ([path, content]) => [path, typeof content === 'string' ? content : JSON.stringify(content)] as const,
    );
    writeFiles(join(project, name), texts);
    return join(project, name);
  }
  const node = (cwd: string, ...args: string[]) => run(cwd, process.execPath, ...args);
  const rekindle = (cwd: string, ...args: string[]) =>
    node(cwd, join(project, 'node_modules/rekindle/dist/cli.js'), ...args, ...ONE_EXECUTOR);

  describe('in a monorepo', () => {
    const paths = (folder: string) => ({ paths: { '@lib/*': [`./${folder}/*`] } });
    const TASKS = `import { GridTask } from 'rekindle';
      import { factor } from '@lib/factor';
      const legacy = (_: unknown, key: unknown) => { if (key !== 'execute') throw new Error('not a legacy decorator'); };
      export class Double extends GridTask {
        split() { return [21]; }
        @legacy async execute(n: number) { return n * factor * (await import('@lib/late')).one; }
      }`;

    test.each(['module', 'commonjs'])('a %s task module has its own tsconfig, from any directory', async (type) => {
      const root = folderWith(`monorepo-${type}`, {
        'package.json': { type: 'module' },
        'tsconfig.json': { compilerOptions: paths('root-lib') },
        'root-lib/factor.ts': 'export const factor = 1000;',
        'config.ts': `import { factor } from '@lib/factor'; export default { topologyWait: factor * 10 };`,
        'main.ts': `import { GridTask, startGrid } from 'rekindle';
          ${DOUBLE}
          const grid = await startGrid({ tasks: 'my app/tasks.ts', nodes: 1, executors: 1 });
          console.log(JSON.stringify(await grid.execute(Double)));
          await grid.stop();`,
        'my app/package.json': { type },
        'my app/tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
        'my app/tsconfig.app.json': { compilerOptions: { ...paths('lib'), experimentalDecorators: true } },
        'my app/lib/factor.ts': 'export const factor = 2;',
        'my app/lib/late.ts': 'export const one = 1;',
        'my app/tasks.ts': TASKS,
      });
      expect(await rekindle(root, 'run', 'my app/tasks.ts', 'Double', '--config', 'config.ts')).toBe('[42]');
      expect(await run(root, join(project, 'node_modules/.bin/tsx'), 'main.ts')).toBe('[42]');
    });
  });

  describe('with emitDecoratorMetadata', () => {
    const compilerOptions = { experimentalDecorators: true, emitDecoratorMetadata: true };
    const files = {
      'tsconfig.json': { compilerOptions },
      'prices.ts': `const needs = new Map<unknown, any[]>();
        Object.assign(Reflect, { metadata: (_: string, types: any[]) => (target: unknown) => void needs.set(target, types) });
        export const make = (Class: any): any => new Class(...(needs.get(Class) ?? []).map(make));
        const Injectable = (): ClassDecorator => () => {};
        class Tax { rate = 0.25; }
        @Injectable()
        export class Prices { constructor(readonly tax: Tax) {} }`,
      'tasks.ts': `import { GridTask } from 'rekindle';
        export class Rate extends GridTask {
          split() { return [0]; }
          async execute() { const { make, Prices } = await import('./prices.js'); return make(Prices).tax?.rate; }
        }`,
      'plain.ts': `import { GridTask, GridTaskName } from 'rekindle';
        @GridTaskName('double')
        export ${DOUBLE}`,
    };

    test('a module that needs it is refused with the fix, and the fix works', async () => {
      const folder = folderWith('metadata', files);
      await expect(rekindle(folder, 'run', 'tasks.ts', 'Rate')).rejects.toThrow(
        /prices\.ts uses @Injectable.*emitDecoratorMetadata.*Build with tsc/,
      );
      expect(await compile(folder, ['tasks.ts'], { ...compilerOptions, noEmit: false, outDir: 'out' })).toEqual(CLEAN);
      expect(await rekindle(folder, 'run', 'out/tasks.js', 'Rate')).toBe('[0.25]');
    });

    test("a module with only Rekindle's decorators runs", async () => {
      expect(await rekindle(folderWith('no-metadata', files), 'run', 'plain.ts', 'double')).toBe('[42]');
    });
  });

  describe('from CommonJS', () => {
    const jest = join(project, 'node_modules/jest/bin/jest.js');
    const commonJsTasks = `const { GridTask, registerType } = require('rekindle'); ${MONEY} module.exports = { Money, Pay };`;

    test('Jest runs it with no configuration', async () => {
      const folder = folderWith('jest', {
        'package.json': {},
        'tasks.js': commonJsTasks,
        'grid.test.js': `const { GridError, startGrid } = require('rekindle');
          const { startTestGrid } = require('rekindle/testing');
          const { Money, Pay } = require('./tasks');
          const tasks = require.resolve('./tasks');
          ${JEST_TESTS}`,
      });
      const report = JSON.parse(await node(folder, jest, '--runInBand', '--no-cache', '--json'));
      expect(report).toMatchObject({ success: true, numPassedTests: 2 });
    });

    test("so does Jest's ES module mode", async () => {
      const folder = folderWith('jest-esm', {
        'package.json': { type: 'module' },
        'tasks.js': `import { GridTask, registerType } from 'rekindle'; ${MONEY} export { Money, Pay };`,
        'grid.test.js': `import { GridError, startGrid } from 'rekindle';
          import { startTestGrid } from 'rekindle/testing';
          import { Money, Pay } from './tasks.js';
          const tasks = new URL('./tasks.js', import.meta.url);
          ${JEST_TESTS}`,
      });
      const report = JSON.parse(
        await node(folder, '--experimental-vm-modules', jest, '--runInBand', '--no-cache', '--json'),
      );
      expect(report).toMatchObject({ success: true, numPassedTests: 2 });
    });

    test('both forms of the package work together in one process', async () => {
      const folder = folderWith('both-forms', {
        'tasks.cjs': `const { GridTask, GridTaskSpis, JobFailoverError, backoffFailover, registerType } = require('rekindle');
          ${MONEY}
          class Flaky extends Pay { execute(money, job) { if (job.attempt === 1) throw new JobFailoverError(); return super.execute(money); } }
          module.exports = { Flaky: GridTaskSpis({ failoverSpi: backoffFailover() })(Flaky) };`,
        'main.js': `import { createRequire } from 'node:module';
          import * as esm from 'rekindle';
          import tasks from './tasks.cjs';
          const { Flaky } = tasks;
          const commonJs = createRequire(import.meta.url)('rekindle');
          const grid = await esm.startGrid({ tasks: './tasks.cjs', nodes: 1, executors: 1 });
          const [money] = await grid.execute(Flaky);
          const error = await grid.execute(Flaky, 0, { timeout: 'soon' }).catch((error) => error);
          console.log(esm.GridTask === commonJs.GridTask, money.cents, error instanceof commonJs.GridError);
          await grid.stop();`,
      });
      expect(await node(folder, '--no-experimental-require-module', 'main.js')).toBe('false 42 true');
      expect(await node(folder, 'main.js')).toBe('true 42 true');
    });

    test('its types resolve', async () => {
      const folder = folderWith('commonjs-types', {
        'package.json': {},
        'main.ts': `import { GridTask } from 'rekindle';
          import { startTestGrid } from 'rekindle/testing';
          ${DOUBLE.replace('(n)', '(n: number)')}
          export const output: Promise<number[]> = startTestGrid({}).then((grid) => grid.execute(Double));`,
      });
      expect(await compile(folder, ['main.ts'], { module: 'node16' })).toEqual(CLEAN);
    });
  });

  describe.each(['esm', 'cjs'] as const)('bundled by esbuild as %s', (format) => {
    const files = {
      'tasks.js': `import { GridTask } from 'rekindle'; export ${DOUBLE}`,
      'main.js': `import { startGrid } from 'rekindle';
        import { Double } from './tasks.js';
        startGrid(JSON.parse(process.argv[2]))
          .then((grid) => grid.execute(Double).finally(() => grid.stop()))
          .then(JSON.stringify, (error) => error.message)
          .then((text) => console.log(text, 'require' in globalThis));`,
    };

    /** Gives a function that runs the bundle. One with nothing external lies where no package can be found. */
    async function bundled(external: string[]) {
      const folder = folderWith(`bundled-${format}`, files);
      const outfile = join(
        external.length > 0 ? folder : join(project, '..'),
        `app.${format === 'esm' ? 'mjs' : 'cjs'}`,
      );
      const entryPoints = [join(folder, 'main.js')];
      const { warnings } = await build({ entryPoints, outfile, format, external, bundle: true, platform: 'node' });
      expect(warnings).toEqual([]);
      return {
        tasks: join(folder, 'tasks.js'),
        start: (options: object) => node(folder, outfile, JSON.stringify(options)),
      };
    }

    test('an app submits tasks, and is told to keep Rekindle external if it starts nodes', async () => {
      const [{ tasks, start }, server] = await Promise.all([bundled([]), testServer()]);
      await testGrid({ servers: server.url, tasks, nodes: 1, executors: 1 });
      expect(await start({ servers: server.url })).toBe('[42] false');
      expect(await start({ tasks })).toContain('--external:rekindle');
    });

    test('with Rekindle external, it runs nodes', async () => {
      const { tasks, start } = await bundled(['rekindle']);
      expect(await start({ tasks, nodes: 1, executors: 1 })).toBe('[42] false');
    });
  });
}

const OLDEST_XSTATE: string = JSON.parse(
  readFileSync(join(ROOT, 'package.json'), 'utf8'),
).peerDependencies.xstate.slice(1);

export async function installWithPnpm(project: string, tarball: string): Promise<void> {
  writeFiles(project, [['package.json', '{ "type": "module" }']]);
  const packages = [tarball, `xstate@${OLDEST_XSTATE}`, '@types/node@20'];
  await run(project, 'npx', '--yes', PNPM, 'add', '--strict-peer-dependencies', '--prefer-offline', ...packages);
  cpSync(join(ROOT, 'test/install/fixtures/statecharts.ts'), join(project, 'main.ts'));
}

export function describePnpm(project: string): void {
  describe(`installed by pnpm beside XState ${OLDEST_XSTATE}, the oldest that it accepts`, () => {
    test("it shares the project's XState, and what rests on XState's private members works", async () => {
      const resolved = `require('node:module').createRequire(require.resolve('rekindle'))('xstate/package.json').version`;
      expect(await run(project, process.execPath, '--print', resolved)).toBe(OLDEST_XSTATE);
      expect(await compile(project, ['main.ts'], { noEmit: false })).toEqual(CLEAN);
      expect(await run(project, process.execPath, 'main.js')).toBe('render,moved,stopped');
    });

    test('the command runs a TypeScript module', async () => {
      writeFiles(project, [['tasks.ts', `import { GridTask } from 'rekindle'; export ${DOUBLE}`]]);
      const command = join(project, 'node_modules/.bin/rekindle');
      expect(await run(project, command, 'run', 'tasks.ts', 'Double', ...ONE_EXECUTOR)).toBe('[42]');
    });
  });
}
