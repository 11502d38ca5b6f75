import { type GridOptions, jobMachine, jobStealingFailover, startGrid } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { compiled } from '../support/compiled.js';
import { failureOf, testCluster, testGrid } from '../support/grids.js';
import { startCli } from '../support/processes.js';
import { newTrail } from '../support/trail.js';
import { textOf, useBrowser } from './browser.js';
import { testDashboard } from './serve.js';
import { Held, MARKUP, Million, Naps, Stubborn } from './tasks.js';

const MODULE = await compiled('./tasks.ts', import.meta.url);
const openPage = useBrowser();

async function watchEmbedded(options: GridOptions) {
  const grid = await testGrid({ isolation: 'inline', tasks: [Stubborn, Naps], ...options });
  const dashboard = await testDashboard({ grid });
  return { grid, dashboard, page: await openPage(dashboard.url) };
}

test('"rekindle dashboard" shows the jobs of a killed node moving to another lane, and their attempts', async () => {
  const trail = newTrail(onTestFinished);
  const { grid, server, nodes } = await testCluster(MODULE, ['alder', 'birch'], {}, ['--concurrency', '3']);
  const command = startCli(['dashboard', '--server', server.url, '--port', '0', '--dashboard-token', 'secret']);
  const page = await openPage(/http:\/\/[^\s"]+/.exec(await command.line(/http:\/\//))![0]);
  expect(page.url()).not.toContain('secret');
  const task = grid.submit(Held, trail.path);
  const lost = (await trail.reached(6)).filter(({ node }) => node === 'birch').map(({ index }) => index);
  await textOf(page, '.lane-name').toMatch(/alder3\/3 busy.*birch3\/3 busy/);
  await textOf(page, '.task').toMatch(/Held.*running.*2 of 8 jobs/);
  await textOf(page, '[data-state=dispatched] .count').toBe('6');
  expect(await page.locator('.state').count()).toBe(Object.keys(jobMachine.states).length);

  nodes.birch!.kill();
  await textOf(page, '.lane-name.departed').toMatch(/birchlost \d/);
  await textOf(page, '.move title').toMatch(/node left: from birch to alder/);
  const arrow = page.locator('.move').first();
  const [head, lane] = [
    await arrow.locator('.head').boundingBox(),
    await page.locator('.lane-name.live').boundingBox(),
  ];
  expect(head!.y + head!.height / 2).toBeCloseTo(lane!.y + lane!.height / 2, -1);

  await page.getByRole('link', { name: `Job ${lost[1]}` }).press('Enter');
  const attempts = `[aria-label="Attempts of job ${lost[1]}"]`;
  await textOf(page, attempts).toMatch(/Attempt 1 on birch node left.*Policy always chose alder.*(Sent to|on) alder/);
  trail.open();
  await task.result;
  await textOf(page, '.task').toMatch(/3 moves done.*8 of 8 jobs/);
  await textOf(page, attempts).toMatch(/Sent to alder finished/);
  await textOf(page, '[data-state=done] .count').toBe('8');
});

test('a steal shows as a move of its own kind, and explains itself even while the page is paused', async () => {
  const { grid, page } = await watchEmbedded({
    collisionSpi: 'job-stealing',
    failoverSpi: jobStealingFailover(),
    concurrency: 1,
  });
  await grid.execute(Naps, 6);
  await failureOf(grid.execute(Stubborn));
  await textOf(page, '#story').toContain('Stubborn');
  await page.getByRole('button', { name: 'Pause' }).click();
  await textOf(page, '.move.steal title').toMatch(/stolen: from node-\d to node-\d/);
  await page.locator('.move.steal').first().press('Enter');
  await textOf(page, '.attempts').toMatch(/Attempt 1 on node-\d stolen/);
  await textOf(page, '#story').toContain('Naps');
});

test('names and errors stay text, and long ones fit a narrow screen', async () => {
  const name = MARKUP.repeat(2);
  const { grid, page } = await watchEmbedded({
    nodes: [{ name, attributes: { [MARKUP]: MARKUP } }, { name: 'plain' }],
  });
  await page.setViewportSize({ width: 360, height: 700 });
  await failureOf(grid.execute(Stubborn));
  await page.locator('#failed-0 a').click();
  for (const place of ['.lane-name', 'tbody small', '.error', '.why', '#job-story pre', '.move title']) {
    await textOf(page, place).toContain(MARKUP);
  }
  await textOf(page, '.attempts').toContain('refused to move it');
  expect(await page.locator('body img, body script').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
});

test('an empty grid says what to do, and a page that loses its dashboard says so and comes back', async () => {
  const { grid, page, dashboard } = await watchEmbedded({ nodes: 0 });
  await textOf(page, '.welcome').toMatch(/No nodes yet.*grid\.addNode/);
  await dashboard.close();
  await textOf(page, '[role=status]').toBe('Disconnected');
  await grid.addNode({ name: 'late' });
  await testDashboard({ grid, port: dashboard.port });
  await textOf(page, '.lane-name').toContain('late');
  await textOf(page, '[role=status], [role=alert]').toBe('Live');
});

test('the dashboard is on the grid only while a page is visible, and says when NATS is away', async () => {
  const { server } = await testCluster(MODULE, []);
  const links = { opened: 0, closed: 0 };
  async function connect() {
    const grid = await startGrid({ servers: server.url });
    links.opened++;
    return { ...grid, stop: () => grid.stop().then(() => void links.closed++) };
  }
  const { url } = await testDashboard({ connect });
  expect(links.opened).toBe(0);
  const page = await openPage(url);
  await textOf(page, '[role=status]').toBe('Live');
  // A headless browser never hides a page by itself.
  const setHidden = (hidden: boolean) =>
    page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'))`);
  await setHidden(true);
  await expect.poll(() => links).toEqual({ opened: 1, closed: 1 });
  await setHidden(false);
  await expect.poll(() => links).toEqual({ opened: 2, closed: 1 });

  await server.kill();
  await textOf(page, '[role=alert]').toContain('The NATS server does not answer');
  await textOf(page, '.axis').not.toContain('now');
  await page.getByRole('button', { name: 'Pause' }).click();
  await textOf(page, '[role=status], [role=alert]').toMatch(/^Paused \| The NATS server does not answer.*as of \d/);
  await server.restart();
  await page.getByRole('button', { name: 'Resume' }).click();
  await textOf(page, '[role=status]').toBe('Live');
  await page.getByRole('button', { name: 'Pause' }).click();
  await expect.poll(() => links.opened - links.closed).toBe(0);
});

test('the page stays small and live through a million jobs', async () => {
  const trail = newTrail(onTestFinished);
  const { grid, server } = await testCluster(MODULE, ['alder'], {}, ['--isolation', 'inline']);
  const page = await openPage((await testDashboard({ connect: () => startGrid({ servers: server.url }) })).url);
  await textOf(page, '[role=status]').toBe('Live');
  const task = grid.submit(Million, trail.path);
  await textOf(page, '.task').toMatch(/running.*\d{2},\d{3} /);
  await page.getByRole('button', { name: '15 s' }).click();
  await textOf(page, '.axis').toContain('−5 s');
  trail.open();
  expect(await task.result).toBe(1_000_000);
  await textOf(page, '[data-state=done] .count').toBe('1,000,000');
  expect(await page.locator('*').count()).toBeLessThan(600);
});
