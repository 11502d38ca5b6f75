import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { connect } from '../ports/fixtures.js';
import { testGrid } from '../support/grids.js';
import { NO_BLAME, startRig, startWorkload } from './rig.js';
import { Held, Timed, Transfer } from './tasks.js';

/** Long enough that pongs which waited behind the whole transfer would be too late. */
const IDEAL_MS = 5000;

test.each([
  { megabits: 1, roundTripMs: 0, proxied: 'a', way: 'argument' },
  { megabits: 1, roundTripMs: 300, proxied: 'a', way: 'value' },
  { megabits: 20, roundTripMs: 80, proxied: 'origin', way: 'argument' },
  { megabits: 20, roundTripMs: 300, proxied: 'origin', way: 'value' },
])(
  'by default, a large $way crosses the link of $proxied, of $megabits Mbit/s and $roundTripMs ms, at its speed',
  async ({ megabits, roundTripMs, proxied, way }) => {
    const link = { bitsPerSecond: megabits * 1e6, roundTripMs };
    const { grid, proxy, trail, on, blame } = await startRig(['a'], { proxied, link });
    const bystander = grid.submit(Held, on('a'));
    await trail.reached(1);
    const bytes = megabits * 125 * IDEAL_MS;
    const input = way === 'argument' ? { args: [bytes] } : { args: [0], valueBytes: bytes };

    const start = performance.now();
    expect(await grid.execute(Transfer, input)).toEqual([input.valueBytes ?? 0]);
    const ms = performance.now() - start;

    expect(ms).toBeGreaterThan(IDEAL_MS);
    expect(ms).toBeLessThan(1.3 * (IDEAL_MS + roundTripMs));
    trail.open('gate');
    expect(await bystander.result).toMatchObject([{ attempt: 1 }]);
    expect([blame, proxy.connections]).toEqual([NO_BLAME, 1]);
  },
);

test('by default, arguments and values fill both directions of a link at once', async () => {
  const { grid } = await startRig(['a'], { proxied: 'a', link: { bitsPerSecond: 8e6, roundTripMs: 50 } });
  const start = performance.now();
  await grid.execute(Transfer, { args: Array(50).fill(100_000), valueBytes: 100_000 });
  expect(performance.now() - start).toBeLessThan(1.3 * 5200);
});

test('by default, nodes that all send to an origin behind 1 Mbit/s are not taken for dead', async () => {
  const link = { bitsPerSecond: 1e6, roundTripMs: 100 };
  const flags = ['--isolation', 'inline', '--concurrency', '1'];
  const { grid, proxy, blame } = await startRig(['a', 'b', 'c', 'd'], { proxied: 'origin', link, flags });
  const start = performance.now();
  await grid.execute(Transfer, { args: [0, 0, 0, 0], valueBytes: 200_000 });
  expect(performance.now() - start).toBeLessThan(1.3 * 6400);
  expect([blame, proxy.connections]).toEqual([NO_BLAME, 1]);
});

test('by default, a reset of a link of 300 ms moves no job, and a kill behind it is still found by probes', async () => {
  const { grid, proxy, nodes, trail, blame } = await startRig(['a'], { proxied: 'a', link: { roundTripMs: 300 } });
  const workload = await startWorkload(grid, trail, ['a']);
  proxy.reset();
  await nodes.a.line(/reconnected to NATS/);
  await workload.expectUndisturbed();
  expect(blame).toEqual(NO_BLAME);

  nodes.a.kill();
  await expect.poll(() => blame.left, { timeout: 4500 }).toEqual(['a']);
});

test('a node that cannot hear heartbeats behind one large message is not taken for dead', async () => {
  const options = { grid: { failureDetectionTimeout: 2000 }, flags: ['--failure-detection-timeout', '2000'] };
  const rig = await startRig(['a'], { ...options, proxied: 'a', link: { bitsPerSecond: 1e6 } });
  const task = rig.grid.submit(Held, rig.on('a'));
  await rig.trail.reached(1);
  const { transport } = await connect({ servers: rig.server.url });

  transport.publish(`rekindle.default.probe.${rig.nodes.a.id}`, Buffer.alloc(450_000));
  await transport.flush();
  await rig.grid.execute(Transfer, { args: [0] });

  rig.trail.open('gate');
  expect(await task.result).toMatchObject([{ attempt: 1 }]);
  expect(rig.blame).toEqual(NO_BLAME);
});

test.each([10, 150])('by default, jobs of %d ms keep nine slots in ten busy at a round trip of 100 ms', async (ms) => {
  const slots = 8;
  const flags = ['--isolation', 'inline', '--concurrency', String(slots)];
  const { grid } = await startRig(['a'], { proxied: 'a', link: { roundTripMs: 100 }, flags });
  const jobs = await grid.execute(Timed, { count: (slots * 3000) / ms, ms });
  // The first round trips measure the jobs, and at the end there are too few left.
  const [from, to] = [jobs[0].began + 500, jobs[0].began + 2500];
  const busy = jobs.reduce(
    (sum, { began, ended }) => sum + Math.max(0, Math.min(to, ended) - Math.max(from, began)),
    0,
  );
  expect(busy / (slots * (to - from))).toBeGreaterThan(0.9);
});

test('a node behind a slow link is not sent jobs that a fast one could finish sooner', async () => {
  const flags = ['--isolation', 'inline', '--concurrency', '1'];
  const { grid } = await startRig(['far', 'near'], { proxied: 'far', link: { bitsPerSecond: 8e6 }, flags });
  const start = performance.now();
  // The far node's share, dealt evenly, would take 20 s.
  await grid.execute(Transfer, { args: Array(400).fill(100_000) });
  expect(performance.now() - start).toBeLessThan(4000);
});

test('an operator sees the tasks of an origin that is 300 ms away, and so does that origin', async () => {
  const { server, grid, trail, on } = await startRig(['a'], { proxied: 'origin', link: { roundTripMs: 300 } });
  const { id } = grid.submit(Held, on('a'));
  await trail.reached(1);
  const { admin } = await testGrid({ servers: server.url });
  for (const asked of [admin, grid.admin]) expect(await asked.task(id)).toMatchObject({ state: 'running' });
});

test('a node that drains stays until its last value has crossed', async () => {
  const { grid, nodes, blame } = await startRig(['a'], { proxied: 'a', link: { bitsPerSecond: 1e6 } });
  const result = grid.execute(Transfer, { args: [0], valueBytes: 500_000 });
  await setTimeout(500);
  nodes.a.signal('SIGTERM');
  expect(await result).toEqual([500_000]);
  expect(blame.failed).toEqual([]);
  expect(await nodes.a.exited).toMatchObject({ code: 0 });
});
