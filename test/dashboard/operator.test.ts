import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Page } from 'playwright-core';
import { type GridOptions, startGrid } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { moduleGiving, newProject } from '../cli/support.js';
import { BadSum, OneHangs, Patchy, Pipeline, Quick, Stage, Stored, Throws, Waits } from '../reports/tasks.js';
import { compiled } from '../support/compiled.js';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { CLI, runCli, startCli, withSkew } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { textOf, useBrowser } from './browser.js';
import { testDashboard } from './serve.js';
import { behindTlsProxy } from './tls-proxy.js';

const TASKS = fileURLToPath(await compiled('../reports/tasks.ts', import.meta.url));
const HOUR = 3_600_000;
const tasks = [BadSum, OneHangs, Patchy, Quick, Throws, Waits];
const openPage = useBrowser();

async function watched(options: GridOptions = {}) {
  const server = await testServer();
  const grid = await testGrid({ servers: server.url, isolation: 'inline', tasks, nodes: 2, ...options });
  const connect = () => startGrid({ servers: server.url, grid: options.grid });
  const dashboard = await testDashboard({ connect });
  return { server, grid, connect, dashboard, trail: newTrail(onTestFinished) };
}

const isInView = (page: Page, selector: string) =>
  page.locator(selector).evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  });

test("a task's address survives sign-in and reload behind a TLS proxy, and a changed token is named", async () => {
  const { grid, connect } = await watched();
  await failureOf(grid.execute(Throws, undefined, { id: 'last night/1&2' }));
  await grid.execute(Quick, 0);
  const dashboard = await testDashboard({ connect, token: 'first' });
  const address = `${await behindTlsProxy(dashboard.port)}?task=last+night%2F1%262&job=0`;
  const page = await openPage(address, { ignoreHTTPSErrors: true });
  async function signIn(token: string) {
    await page.getByLabel('Token').fill(token);
    await page.getByRole('button', { name: 'Sign in' }).click();
  }
  const story = /Throws.*failed.*Attempt 1 on .*RangeError: no row 0.*at readRow .*tasks\.ts.*Caused by TypeError/;
  await signIn('wrong');
  await textOf(page, '[role=alert]').toContain('not the right one');
  await signIn('first');
  await textOf(page, '.story').toMatch(story);
  expect([page.url(), await page.context().cookies()]).toMatchObject([address, [{ secure: true, httpOnly: true }]]);
  await page.reload();
  await textOf(page, '.story').toMatch(story);

  await dashboard.close();
  await textOf(page, '[role=alert]').toContain('does not answer');
  await testDashboard({ connect, token: 'second', port: dashboard.port });
  await textOf(page, '[role=alert]').toContain('token has changed');
  await page.getByRole('link', { name: 'Sign in again' }).click();
  await signIn('second');
  await textOf(page, '.story').toMatch(story);
});

test('the 65th page is told that there is no room, and gets in when there is', async () => {
  const { dashboard } = await watched();
  const streams = await Promise.all(Array.from({ length: 64 }, () => dashboard.ask('/events')));
  const page = await openPage(dashboard.url);
  await textOf(page, '[role=alert]').toContain('as many open pages as it allows');
  for (const stream of streams) stream.destroy();
  await textOf(page, '[role=status]').toBe('Live');
});

test('the job that hangs is shown, and a cancel is counted', async () => {
  const { grid, dashboard, trail } = await watched();
  const task = grid.submit(OneHangs, trail.path);
  const page = await openPage(dashboard.url);
  await textOf(page, '.running tbody tr').toMatch(
    /^ 42 \S+ 1 \d+m?s \d+m?s ago \{ page: 3, token: '\[redacted\]' \} $/,
  );
  await textOf(page, '.task').toMatch(/99 of 100 jobs · \d+s so far/);
  task.cancel();
  await failureOf(task.result);
  await textOf(page, '.facts').toContain('99 done, 1 cancelled');
  await textOf(page, '[data-state=cancelled] .count').toBe('1');
  expect(await page.locator('body').innerText()).not.toMatch(/awaitingNodes|waitingForNodes|failingOver|secret/);
});

test('failures among 150 tasks are counted, filtered and searched for, and Tab leaves the list at once', async () => {
  const { grid, dashboard } = await watched();
  for (let at = 0; at < 150; at++) {
    await grid
      .execute(({ 54: BadSum, 100: Patchy }[at] ?? Quick) as typeof Quick, 0, { id: `t-${at}` })
      .catch(() => {});
  }
  const page = await openPage(dashboard.url);
  await textOf(page, '#tasks').toContain('150');
  await page.locator('.task').first().focus();
  await page.keyboard.press('ArrowDown');
  await textOf(page, '.task:focus').toContain('t-148');
  await page.keyboard.press('Tab');
  await textOf(page, ':focus').toContain('Show more');

  await page.locator('.figures a', { hasText: /^2$/ }).click();
  await textOf(page, '.task').toMatch(
    /^[^|]*t-100.*done with failures.*15 failed[^|]*\|[^|]*t-54.*RangeError: no row 7$/,
  );
  await textOf(page, '.failures').toMatch(/12 jobs JobFailoverError.* 3 jobs RangeError: no row 1 at readRow/);
  await textOf(page, '.moves').toContain('60 threw');
  await page.getByLabel('Name', { exact: true }).selectOption('BadSum');
  await textOf(page, '.story').toMatch(/TASK_FAILED.*Caused by RangeError.*BadSum\.reduce/);
  await page.goto(dashboard.url);
  await page.getByLabel('Search by id').fill('T-77');
  await page.reload();
  await textOf(page, '.task small').toBe('t-77');
});

test('a chosen task is never swapped, and a run shows nothing of an earlier one with its id', async () => {
  const { grid, dashboard } = await watched();
  await grid.execute(Patchy, undefined, { id: 'nightly' });
  const page = await openPage(dashboard.url);
  await page.locator('.task').click();
  await grid.execute(Quick, 0, { id: 'nightly' });
  await textOf(page, '.story').toMatch(/Patchy.*This id has a later run/);
  await page.getByRole('link', { name: 'later run' }).click();
  await textOf(page, '.story').toMatch(/^ Quick done .*No job of this task has moved/);
  await Promise.all(Array.from({ length: 250 }, () => grid.execute(Quick, 0)));
  await textOf(page, '.story').toMatch(/no longer remembered.*Idnightly/);
});

test('times are right under skewed clocks, and a killed submitter leaves a lost task', async () => {
  const { server, dashboard, trail } = await watched();
  const page = await openPage(dashboard.url, { timezoneId: 'UTC' });
  await page.clock.install({ time: Date.now() - 5 * HOUR });
  await page.reload();
  await runCli(['run', TASKS, 'Patchy', '--server', server.url], withSkew(-HOUR));
  const input = JSON.stringify({ trail: trail.path, jobs: 9 });
  const submitter = startCli(['run', TASKS, 'Waits', '-i', input, '--server', server.url], withSkew(HOUR));
  await textOf(page, '.task').toMatch(/Waits.*running.* [2-9]s so far/);
  await textOf(page, '.move title').toContain('threw');
  const started = /(\d\d:\d\d:\d\d) · 45 of 60/.exec(await page.locator('#task-list').innerText())![1];
  const behind = (Date.now() - Date.parse(`1970-01-01T${started}Z`)) % (24 * HOUR);
  expect(behind).toBeLessThan(60_000);
  submitter.kill();
  await textOf(page, '.story').toMatch(/Waits lost .*ORIGIN_LOST/);
});

test('lanes tell long names apart, live ones come first, and departures have their own times and kinds', async () => {
  const names = ['x2kqp', 'm4tzw', 'b9rrl', 'q7hdc'].map((tail) => `rekindle-worker-7d9f8c6b5-${tail}`);
  const { grid, dashboard, trail } = await watched({ nodes: names.map((name) => ({ name })), concurrency: 1 });
  const [, , idle, doomed] = names.map((name) => grid.localNodes.find((node) => node.name === name)!);
  const page = await openPage(dashboard.url, { viewport: { width: 360, height: 600 } });
  await textOf(page, '.lane-name').toContain('q7hdc');
  await page.getByRole('button', { name: 'Pause' }).click();
  await textOf(page, '.axis').toMatch(/^\d\d:\d\d:\d\d/);
  await idle!.drain();
  await page.getByRole('button', { name: 'Resume' }).click();
  await grid.execute(Patchy);
  grid.submit(Waits, { trail: trail.path, jobs: 3 }).result.catch(() => {});
  await trail.reached(3);
  void doomed!.drain();
  await textOf(page, '.lane-name.draining').toContain('q7hdc');
  await doomed!.kill();
  await textOf(page, '.lane-name').toMatch(/m4tzw.*x2kqp.*q7hdclost while draining \d.*b9rrldrained \d/);
  await textOf(page, '.departures').toMatch(/q7hdc lost while draining.*b9rrl drained/);

  const boxesOf = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const edge = (await boxesOf('.plot'))[0].left;
  await textOf(page, '.lane-name span span:last-child').toBe('m4tzw | x2kqp | q7hdc | b9rrl');
  for (const { right, width } of await boxesOf('.lane-name span span:last-child'))
    expect([right <= edge, width > 30]).toEqual([true, true]);
  for (const reach of ['15 s', '5 min', '60 s']) {
    await page.getByRole('button', { name: reach }).click();
    const labels = await boxesOf('.axis');
    for (const [at, { right }] of labels.slice(1).entries()) expect(right).toBeLessThan(labels[at].left);
  }

  await page.getByRole('button', { name: 'Pause' }).click();
  const arrows = await page.locator('.move').count();
  expect(await page.locator('.move .crowded').count()).toBeGreaterThan(0);
  await page.getByRole('button', { name: '5 min' }).focus();
  const reached = new Set<string>();
  for (let presses = 0; presses < arrows; presses++) {
    await page.keyboard.press('Tab');
    reached.add(
      await page.locator('.move:focus').evaluate((arrow) => `${[...arrow.parentNode!.children].indexOf(arrow)}`),
    );
  }
  expect(reached.size).toBe(arrows);
  await page.keyboard.press('Enter');
  await textOf(page, '#job-story').toMatch(/Attempt 1 on/);
  expect(await isInView(page, '#job-story h3')).toBe(true);
});

test('a durable task says why it waits, keeps its row through a change of owner, and shows its subtasks', async () => {
  const { grid, dashboard, trail } = await watched({ nodes: 0, tasks: [Pipeline, Stage, Stored], drainTimeout: 0 });
  await grid.submit(Pipeline, trail.path, { id: 'film', detach: true }).accepted;
  const page = await openPage(`${dashboard.url}?task=film`);
  await textOf(page, '.task').toMatch(/Pipeline film waiting .*Waits for: A node that serves task "Pipeline"/);
  const first = await grid.addNode({ name: 'first', concurrency: 4 });
  await textOf(page, '#subtasks > li > .title').toMatch(/Stage running/);
  await textOf(page, '#subtasks li li').toMatch(/Stored running 0\/2 jobs/);
  await first.kill();
  await textOf(page, '.task[aria-current=true]').toMatch(/film.*waiting/);
  await grid.addNode({ name: 'second', concurrency: 4 });
  await textOf(page, '.owners').toMatch(/first was its first owner.*second took it over from an owner that was lost/);
  await page.locator('#subtasks li li a').click();
  await textOf(page, '.story').toMatch(/^ Stored .*Subtask offilm\//);
});

test('the commands that an empty page suggests work', async () => {
  const { dashboard } = await watched({ grid: "ann's grid", nodes: 0 });
  const page = await openPage(dashboard.url);
  const cwd = newProject({ 'tasks.ts': moduleGiving('1') });
  async function paste(selector: string) {
    const command = (await page.locator(selector).innerText()).replace(
      /^npx rekindle/,
      `exec "${process.execPath}" "${CLI}"`,
    );
    const child = spawn('sh', ['-c', command], {
      cwd,
      env: { ...process.env, REKINDLE_ISOLATION: 'inline' },
      stdio: 'ignore',
    });
    onTestFinished(() => void child.kill('SIGKILL'));
  }
  await paste('.welcome .command');
  await paste('.tasks .command');
  await textOf(page, '.task').toMatch(/One.*done/);
});
