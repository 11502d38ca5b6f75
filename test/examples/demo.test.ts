import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { addFile, examine, NO_TOTALS } from '../../packages/examples/src/demo/files.js';
import { descendantsOf, isRunning } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { startExample } from './support.js';

/** The demo is told of it as npm would tell it: by a relative name, and INIT_CWD. */
function newFolder(files: Record<string, string>) {
  const home = newTrail(onTestFinished).path;
  const path = join(home, 'my texts');
  mkdirSync(join(path, 'inner'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text);
  const demo = (...args: string[]) => startExample('demo', args, { env: { INIT_CWD: home } });
  return { path, demo };
}

test('the embedded demo kills a node under the only job of a one-file folder, and gets the answer', async () => {
  const { code, stdout, stderr } = await newFolder({ 'a.txt': ' one two\nthree' }).demo('my texts').exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/killed (node-\d) while it ran job 0\n.*job 0 moved from \1 to node-\d \(node-left/);
  expect(stdout).toMatch(/Grid +1 file, 14 bytes, 3 words, hash (\w{12})\n +Loop +1 file, 14 bytes, 3 words, hash \1/);
  expect(stdout).toContain('The answers match: 1 node killed, 1 job moved');
  expect(stdout).not.toContain('\x1b');
});

test('the NATS demo survives kill -9, passes over links and pipes, and leaves no process', async () => {
  const texts = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`inner/${n}.txt`, 'a b c']));
  const { path, demo } = newFolder(texts);
  symlinkSync(path, join(path, 'circle'));
  symlinkSync('nowhere', join(path, 'dangling'));
  execFileSync('mkfifo', [join(path, 'pipe')]);
  const run = demo('--nats', 'my texts');
  await run.line(/processes on nats:/);
  const started = descendantsOf(run.pid);
  const { code, stdout, stderr } = await run.exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/kill -9 \d+: killed (node-\d) while it ran job 4\n.*job 4 moved from \1 /s);
  expect(stdout).toContain('12 of 12 jobs');
  expect(stdout).toMatch(/Grid +12 files, 60 bytes, 36 words/);
  expect(started.length).toBeGreaterThanOrEqual(4);
  await expect.poll(() => started.filter(isRunning)).toEqual([]);
});

test.each([
  ['embedded', []],
  ['NATS', ['--nats']],
])('Ctrl-C in the middle of a huge file ends the %s demo and all its processes', async (_mode, flags) => {
  const { path, demo } = newFolder({ huge: '' });
  truncateSync(join(path, 'huge'), 2 ** 34);
  const run = demo(...flags, 'my texts');
  await run.line(/job 0 moved/);
  const started = descendantsOf(run.pid);
  run.signal('SIGINT');
  expect(await run.exited).toMatchObject({ code: 130, stderr: '' });
  expect(started.length).toBeGreaterThanOrEqual(2);
  await expect.poll(() => started.filter(isRunning)).toEqual([]);
});

test.each([
  ['missing', 'does not exist'],
  ['my texts/inner', 'holds no files'],
  ['my texts/a.txt', 'is not a folder'],
])('given "%s", the demo says that it %s', async (name, problem) => {
  const { code, stderr } = await newFolder({ 'a.txt': 'a' }).demo(name).exited;
  expect(code).toBe(2);
  expect(stderr).toContain(`${name}" ${problem}`);
  expect(stderr).toContain('npm run demo -- <folder>');
});

describe('reading a file', () => {
  test('counts a word once though it spans two reads', async () => {
    const { path } = newFolder({ long: 'sixsix '.repeat(30_000) });
    expect(await examine(join(path, 'long'))).toMatchObject({ bytes: 210_000, words: 30_000 });
  });

  test('counts one that cannot be read apart from the rest', async () => {
    const facts = await examine(join(newFolder({}).path, 'gone'));
    expect(addFile(NO_TOTALS, facts)).toEqual({ ...NO_TOTALS, unreadable: 1 });
  });
});
