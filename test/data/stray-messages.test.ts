import { encodeBody, encodeFrame, type FrameKind, Subjects } from '@rekindle/protocol';
import { connect } from 'nats';
import { GridTask, GridTaskDurable } from 'rekindle';
import { expect, onTestFinished, test } from 'vitest';
import { capturedLog } from '../access/captured-log.js';
import { eventsOf } from '../jobs/served-grids.js';
import { testGrid } from '../support/grids.js';
import { startNatsServer } from '../support/nats-server.js';
import { gate, newTrail } from '../support/trail.js';

@GridTaskDurable()
class Gated extends GridTask {
  split(trail: string) {
    return [trail, trail];
  }
  async execute(trail: string) {
    await gate(trail);
    return 'done';
  }
}

function frame(kind: FrameKind, bytes: Uint8Array, total = bytes.length): Uint8Array {
  return encodeFrame({ kind, from: 'stranger0000', epoch: 1, sequence: 1, ack: 0, chunk: { offset: 0, total, bytes } });
}

const CONTENTS = 'private contents';
const discover = frame('notice', encodeBody({ type: 'discover' }));

const STRAYS: [Uint8Array, string][] = [
  [Uint8Array.of(0), 'it is not from Rekindle'],
  [Buffer.from(JSON.stringify({ order: CONTENTS })), 'it is not from Rekindle'],
  [discover.subarray(0, 20), 'its header is damaged'],
  [discover.subarray(0, 8).with(2, 99), 'it has protocol version 99'],
  [frame('notice', Buffer.from(CONTENTS)), 'its body cannot be decoded'],
  [frame('notice', encodeBody({ type: CONTENTS })), 'its body has the wrong shape'],
  [frame('notice', encodeBody({ type: 'announce', node: CONTENTS })), 'its body has the wrong shape'],
  [frame('notice', Buffer.from(CONTENTS), 2 ** 31), 'it is too large for a notice'],
];

async function gridAtWork() {
  const server = await startNatsServer();
  onTestFinished(() => server.stop());
  const bystander = await connect({ servers: server.url });
  onTestFinished(() => bystander.close());
  const used = new Set<string>();
  bystander.subscribe('rekindle.default.peer.*', { callback: (_, { subject }) => void used.add(subject) });
  await bystander.flush();

  const log = capturedLog();
  const options = { servers: server.url, logger: log.logger };
  const grid = await testGrid({ ...options, tasks: [Gated], isolation: 'inline', collisionSpi: 'job-stealing' });
  const trail = newTrail(onTestFinished);
  const failed = eventsOf(grid, 'job.failed');
  const task = grid.submit(Gated, trail.path, { id: 'nightly' });
  await task.accepted;
  const follower = await (await testGrid(options)).attach('nightly');
  await expect.poll(() => grid.localNodes[0].report().running).toBeGreaterThan(0);

  async function expectUnharmed() {
    trail.open();
    expect(await task.result).toEqual(['done', 'done']);
    expect(await follower.result).toEqual(['done', 'done']);
    expect(await grid.execute(Gated, trail.path)).toEqual(['done', 'done']);
    expect(failed).toEqual([]);
    expect(grid.nodes()).toHaveLength(1);
    expect(log.text()).not.toContain(CONTENTS);
    expect(log.entries.filter(({ level }) => level >= 50)).toEqual([]);
  }
  // The node and both origins.
  used.delete(subjects.inbox('permission-check'));
  await expect.poll(() => used.size).toBeGreaterThanOrEqual(3);
  return { bystander, log, inboxes: [...used], nodeId: grid.nodes()[0].id, expectUnharmed };
}

const subjects = new Subjects('default');

test('malformed, unknown-version and foreign messages on each subject are logged and dropped', async () => {
  const { bystander, log, inboxes, nodeId, expectUnharmed } = await gridAtWork();
  expect(inboxes).toContain(subjects.inbox(nodeId));
  const { nodes, origins, thieves, adopters } = subjects;
  for (const subject of [nodes, origins, thieves, adopters, subjects.task('nightly'), ...inboxes]) {
    for (const [bytes, reason] of STRAYS) {
      const before = log.entries.length;
      bystander.publish(subject, bytes);
      const dropped = expect.objectContaining({ msg: 'dropped a message', reason: expect.stringContaining(reason) });
      await expect.poll(() => log.entries.slice(before), { message: subject, interval: 2 }).toContainEqual(dropped);
    }
  }
  await expectUnharmed();
});

test('stray link frames, and messages on the probe and store subjects, harm nothing', async () => {
  const { bystander, inboxes, nodeId, expectUnharmed } = await gridAtWork();
  const stored = ['lasting', 'expiring'].map((area) => `${subjects.namespace}.store.${area}.stray`);
  for (const subject of [...inboxes, subjects.nodes, subjects.origins, subjects.probe(nodeId), ...stored]) {
    for (const kind of ['data', 'poll', 'ack', 'resend'] as const) {
      bystander.publish(subject, frame(kind, Buffer.from(CONTENTS)));
    }
  }
  await bystander.flush();
  await expectUnharmed();
});
