import { expect, test } from 'vitest';
import { Roster } from './roster.js';

function scene() {
  const out: string[] = [];
  const handlers: any = {};
  const watches = new Map<string, any>();
  const links: any[] = [];
  const peer: any = {
    id: 'origin',
    world: { subjects: {}, timing: {}, log: { info() {} } },
    listen() {},
    on: (type: string, handler: unknown) => Object.assign(handlers, { [type]: handler }),
    openLink(id: string, epoch: number, _schema: unknown, receive: unknown) {
      const send = ({ type }: any) => out.push(`${type} to ${id} in epoch ${epoch}`);
      return links[links.push({ epoch, receive, send, close: () => out.push(`close epoch ${epoch}`) }) - 1];
    },
    detector: {
      watch: (id: string, watcher: object) => watches.set(id, { state: 'alive', ...watcher }).get(id),
      unwatch: (id: string) => watches.delete(id),
      onTick() {},
      hurry() {},
    },
  };
  const emit = ({ type, node }: any) => out.push(`${type} ${node.id}`);
  const roster = new Roster(peer, { emit, changed() {}, refreshed() {} });
  const holder: any = {
    forgotten: () => out.push('run told'),
    lost: () => out.push('job lost'),
    returned: () => out.push('job returned'),
  };
  return {
    roster,
    peer,
    links,
    watches,
    heard: () => out.splice(0),
    announce: (id: string, { draining = false, session, from = id }: any = {}) =>
      handlers.announce({ node: { id, name: id, attributes: {}, slots: 1, draining }, session }, from),
    bye: (id: string, unsettled: string[] = []) => handlers['node-bye']({ unsettled }, id),
    detect: (id: string, state: string) => Object.assign(watches.get(id), { state }).peerIs(state),
    giveJob: (id: string) => roster.get(id)!.tickets.issue(holder, 0, 1, { cost: 1 } as any),
  };
}

test('a node joins once, and only by its own word', () => {
  const { roster, announce, heard } = scene();
  announce('a');
  announce('a');
  announce('b', { from: 'a' });
  expect([heard(), roster.version]).toEqual([['node.joined a'], 1]);
});

test('a doubted node stays, and a suspected one loses its jobs but may return', () => {
  const { roster, announce, detect, giveJob, heard } = scene();
  announce('a');
  giveJob('a');
  detect('a', 'doubted');
  expect(heard()).toEqual(['node.joined a']);
  detect('a', 'suspected');
  expect([heard(), roster.hasLeft('a')]).toEqual([['node.left a', 'cancel to a in epoch 1', 'job lost'], true]);
  detect('a', 'alive');
  expect([heard(), roster.hasLeft('a')]).toEqual([['node.joined a'], false]);
});

test.each([
  ['hands back what it held', [], 'job returned'],
  ['loses what it held, if it could not settle with this origin', ['origin'], 'job lost'],
])('a node that says goodbye %s, and cannot come back', (_, unsettled, ending) => {
  const { roster, announce, bye, giveJob, heard, watches } = scene();
  announce('a');
  giveJob('a');
  bye('a', unsettled);
  announce('a');
  expect(heard().filter((line) => !line.includes('epoch'))).toEqual(['node.joined a', 'node.left a', ending]);
  expect([roster.all(), watches.size]).toEqual([[], 0]);
});

test('a draining node is known and keeps its jobs, but is never live again', () => {
  const { roster, announce, giveJob, heard } = scene();
  announce('a');
  giveJob('a');
  announce('a', { draining: true });
  announce('a', { draining: false });
  expect([heard(), roster.get('a')?.tickets.size]).toEqual([['node.joined a', 'node.left a'], 1]);
});

test('a hand-back tells of a drain before the jobs are placed again', () => {
  const { roster, announce, giveJob, links, heard } = scene();
  announce('a');
  const { id } = giveJob('a');
  roster.get('a')!.send({ type: 'hello' });
  heard();
  links[0].receive({ type: 'returned', tickets: [id], draining: true });
  expect(heard()).toEqual(['node.left a', 'job returned']);
});

test('a node that was given up is greeted in a higher epoch, and frames of the old one are dropped', () => {
  const { roster, peer, announce, detect, giveJob, links, heard } = scene();
  announce('a');
  roster.get('a')!.send({ type: 'hello' });
  heard();
  detect('a', 'left');
  announce('a', { session: { openEpoch: 1, closedEpoch: 0, foreignJobs: 0 } });
  expect(heard()).toEqual(['close epoch 1', 'node.left a', 'hello to a in epoch 2', 'node.joined a']);

  const frame = { from: 'a', type: 'returned', tickets: [giveJob('a').id] };
  peer.onLinkFrame({ ...frame, epoch: 1 });
  expect(heard()).toEqual([]);
  peer.onLinkFrame({ ...frame, epoch: 2 });
  expect([heard(), links.length]).toEqual([['job returned'], 2]);
});

test('a node that has given this origin up has lost its jobs, and joins afresh', () => {
  const { roster, announce, giveJob, heard } = scene();
  announce('a');
  giveJob('a');
  roster.get('a')!.send({ type: 'hello' });
  heard();
  announce('a', { session: { closedEpoch: 1, foreignJobs: 0 } });
  expect(heard().filter((line) => !line.includes('epoch'))).toEqual([
    'run told',
    'node.left a',
    'job lost',
    'node.joined a',
  ]);
});

test.each([
  ['its announcement', ({ announce }) => announce('a'), ['a', 'a']],
  ['its goodbye', ({ bye }) => bye('a'), ['gone', 'gone']],
  ['silence', ({ detect }) => detect('a', 'left'), ['gone', 'gone']],
  ['probes, unless proof is needed', ({ detect }) => detect('a', 'suspected'), ['gone', 'sought']],
])('the search for a node that a journal names is ended by %s', async (_, happen, expected) => {
  const parts = scene();
  const answers = ['sought', 'sought'];
  for (const [at, needsProof] of [false, true].entries()) {
    void parts.roster.find('a', needsProof).then((remote) => answers.splice(at, 1, remote?.node.id ?? 'gone'));
  }
  happen(parts);
  await new Promise(setImmediate);
  expect(answers).toEqual(expected);
});

test('a node that is found is still watched, and one that has gone is not sought again', async () => {
  const { roster, announce, detect, watches } = scene();
  const searches = [roster.find('a', true), roster.find('b', true)];
  announce('a');
  detect('b', 'left');
  await Promise.all(searches);
  expect([await roster.find('b', true), [...watches.keys()]]).toEqual([undefined, ['a']]);
});
