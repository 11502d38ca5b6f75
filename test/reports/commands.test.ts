import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { runCli, startCli } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { OneHangs, Patchy, Quick, Throws, Waits } from './tasks.js';

const TASKS = fileURLToPath(await compiled('./tasks.ts', import.meta.url));

async function served(nodes = ['a', 'b']) {
  const server = await testServer();
  const tasks = [OneHangs, Patchy, Quick, Throws, Waits];
  const grid = await testGrid({
    servers: server.url,
    isolation: 'inline',
    tasks,
    nodes: nodes.length && nodes.map((name) => ({ name })),
  });
  const cli = (...args: string[]) => runCli([...args, '--server', server.url]);
  return { server, grid, cli, trail: newTrail(onTestFinished) };
}

test('jobs and explain show the job that hangs', async () => {
  const { grid, cli, trail } = await served();
  const task = grid.submit(OneHangs, trail.path, { id: 't' });
  await expect.poll(() => task.progress.completed).toBe(99);
  const [jobs, story, failed] = await Promise.all([
    cli('jobs', 't'),
    cli('explain', 't'),
    cli('jobs', 't', '--state', 'failed'),
  ]);
  const row = /\n42 +running +[ab] +1 +\d+m?s +\d+m?s ago: \{ page: 3, /;
  expect(jobs.stdout).toMatch(row);
  expect(story.stdout).toMatch(row);
  expect(failed.stdout).toBe("No failed job is known. The task's jobs: 1 on a node, 99 done.\n");
  trail.open();
  await task.result;
});

test('explain puts failures first, grouped by error, and sums up the moves unless asked', async () => {
  const { grid, cli } = await served();
  await grid.execute(Patchy, undefined, { id: 't' });
  const [{ stdout }, moves, job, failed] = await Promise.all([
    cli('explain', 't'),
    cli('explain', 't', '--moves'),
    cli('explain', 't', '--job', '21'),
    cli('jobs', 't', '--state', 'failed', '--json'),
  ]);
  expect(stdout).toMatch(/^Task t \(Patchy\): done with failures/);
  expect(stdout).toMatch(
    /12 jobs failed \(0, 5, .*3 jobs failed \(1, 21, 41\):\n {2}RangeError: no row 1\n +at readRow .*60 moves from/s,
  );
  expect(stdout.split('\n').length).toBeLessThan(70);
  expect(moves.stdout.match(/^ *Job \d+$/gm)).toHaveLength(60);
  expect(job.stdout).toMatch(/Attempt 1 on .*locked.*moved it to.*Attempt 2 on .*RangeError: no row 21/s);
  expect(JSON.parse(failed.stdout)).toHaveLength(15);
});

test('tasks filters by state and name, counts failures and tells runs apart; nodes lists who left', async () => {
  const { grid, cli } = await served();
  await failureOf(grid.execute(Throws, undefined, { id: 'nightly' }));
  await grid.execute(Quick, 0, { id: 'nightly' });
  await grid.localNodes[0]!.drain();
  const [all, failed, named, wrong, left] = await Promise.all([
    cli('tasks'),
    cli('tasks', '--state', 'failed', '--json'),
    cli('tasks', '--name', 'Quick', '--json'),
    cli('tasks', '--state', 'broken'),
    cli('nodes', '--left'),
  ]);
  expect(all.stderr).toContain('Of 2 tasks: 1 failed.');
  expect([JSON.parse(failed.stdout), JSON.parse(named.stdout)]).toMatchObject([
    [{ name: 'Throws' }],
    [{ name: 'Quick' }],
  ]);
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining('"waiting", "running"') });
  expect(left.stdout).toMatch(/\n[ab] +\w+ +drained +\d+m?s ago/);
  const run = /JOB_FAILED +(\S+)/.exec(all.stdout)![1]!;
  expect((await cli('explain', 'nightly', '--run', run)).stdout).toContain('RangeError');
});

test('metrics need no node, count what short-lived origins did, and fail while NATS is away', async () => {
  const { server, grid, cli, trail } = await served([]);
  const url = await startCli(['metrics', '--http-port', '0', '--server', server.url]).line(/^http:/);
  const scrape = async () => (await (await fetch(url)).text()).split('\n');
  const task = grid.submit(Waits, { trail: trail.path, jobs: 30 });
  const waiting = await scrape();
  expect(waiting).toEqual(
    expect.arrayContaining([
      'rekindle_nodes 0',
      'rekindle_waiting_tasks{task="Waits"} 1',
      'rekindle_unstarted_jobs{task="Waits"} 30',
      expect.stringMatching(/^rekindle_oldest_waiting_task_seconds\{task="Waits"\} \d\.\d*[1-9]/),
    ]),
  );
  trail.open();
  await Promise.all([grid.addNode(), grid.addNode(), task.result]);
  await cli('run', TASKS, 'Patchy');
  await grid.execute(Quick, 120);
  const after = await scrape();
  expect(after).toEqual(
    expect.arrayContaining([
      'rekindle_waiting_tasks{task="Waits"} 0',
      'rekindle_job_duration_seconds_count{task="Waits"} 30',
      'rekindle_failovers_total{task="Patchy",cause="exception"} 60',
      'rekindle_job_duration_seconds_bucket{task="Quick",le="0.1"} 0',
      'rekindle_job_duration_seconds_bucket{task="Quick",le="+Inf"} 1',
    ]),
  );
  expect(await scrape()).toEqual(after);
  await server.kill();
  expect((await fetch(url)).status).toBe(503);
});
