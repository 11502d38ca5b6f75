import { readFileSync } from 'node:fs';
import { encodeBody, encodeFrame, PROTOCOL_VERSION, Subjects } from '@rekindle/protocol';
import { connect, type NatsConnection } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { capturedLog } from '../access/captured-log.js';
import { failureOf, testGrid, testServer } from '../support/grids.js';
import { runCli } from '../support/processes.js';
import { Transfer } from './tasks.js';

const subjects = new Subjects('default');
const OTHER_ID = 'otherversion';
const noticeFrom = (from: string, notice: object) => {
  const bytes = encodeBody(notice);
  const chunk = { offset: 0, total: bytes.length, bytes };
  return encodeFrame({ kind: 'notice', from, epoch: 0, sequence: 0, ack: 0, chunk });
};
const frameOf = (version: number) => noticeFrom(OTHER_ID, { type: 'discover' }).with(2, version);
const inline = { tasks: [Transfer], isolation: 'inline' } as const;

/** Answers what is, but for its sender and epoch, a heartbeat that was recorded from release 0.1.0. */
function serveVersion1(other: NatsConnection) {
  const heartbeat = /^524b0100.{32}0{38}12d4724391a474797065a8646973636f766572$/;
  other.subscribe(subjects.nodes, {
    callback(_, { data }) {
      const bytes = Buffer.from(data);
      if (heartbeat.test(bytes.toString('hex')))
        other.publish(subjects.inbox(bytes.toString('latin1', 4, 16)), frameOf(1));
    },
  });
  return other.flush();
}

async function setUp() {
  const { url: servers } = await testServer({ jetstream: false });
  const other = await connect({ servers });
  onTestFinished(() => other.close());
  const { logger, entries } = capturedLog();
  const warnings = () => entries.filter(({ level }) => level >= 40);
  return { servers, other, logger, warnings };
}

test('nodes tell an origin of another version their own, and their process says so once', async () => {
  const { servers, other, logger, warnings } = await setUp();
  const grid = await testGrid({ servers, logger, nodes: 2, ...inline });
  const versions: number[] = [];
  other.subscribe(subjects.inbox(OTHER_ID), { callback: (_, { data }) => void versions.push(data[2]) });

  for (const _ of [1, 2, 3]) other.publish(subjects.nodes, frameOf(99));

  await expect.poll(() => versions).toEqual(Array(6).fill(PROTOCOL_VERSION));
  expect(warnings()).toMatchObject([{ reason: expect.stringMatching(/version 99.*Run the same release/) }]);
  expect(await grid.execute(Transfer, { args: [0] })).toEqual([0]);
});

test('an origin finds out about a node of release 0.1.0, which answers only its own kind of heartbeat', async () => {
  const { servers, other, logger, warnings } = await setUp();
  await serveVersion1(other);
  const grid = await testGrid({ servers, logger, topologyWait: 200 });
  const explained = expect.stringMatching(/protocol version 1,.*Run the same release/);
  expect(await failureOf(grid.execute(Transfer, { args: [0] }))).toMatchObject({
    code: 'NO_NODES',
    message: explained,
  });
  expect(await failureOf(grid.waitForNodes(1))).toMatchObject({ code: 'NO_NODES', message: explained });
  expect(warnings()).toMatchObject([{ reason: explained }, { msg: 'task failed' }]);
});

test('doctor reports another protocol version, and nodes of different releases', async () => {
  const { servers, other } = await setUp();
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const [node] = (await testGrid({ servers, name: 'present', ...inline })).admin.nodes();
  const later = { ...node, id: 'laterrelease', name: 'later', release: '9.9.9' };
  const announcement = noticeFrom(later.id, { type: 'announce', node: later, steals: false });
  other.subscribe(subjects.probe(later.id));
  other.subscribe(subjects.nodes, { callback: () => other.publish(subjects.origins, announcement) });
  await serveVersion1(other);

  const { stdout } = await runCli(['doctor', '--server', servers]);

  expect(stdout).toMatch(/^warn +protocol +.*version 1,.*Run the same release/m);
  expect(stdout).toMatch(new RegExp(`^warn +releases +${version} on present; 9.9.9 on later`, 'm'));
});

test('processes of one version do not take each other for version 1', async () => {
  const { servers, logger, warnings } = await setUp();
  await testGrid({ servers, logger, ...inline });
  expect(await (await testGrid({ servers, logger })).execute(Transfer, { args: [0] })).toEqual([0]);
  expect(warnings()).toEqual([]);
});
