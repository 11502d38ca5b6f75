import { expect, test } from 'vitest';
import { Custody } from './custody.js';
import { HeldJobs } from './held-jobs.js';
import { NodeJob } from './node-job.js';

function node(repeatable = true) {
  const out: string[] = [];
  const held = new HeldJobs();
  const custody = new Custody({
    held,
    cancel: (jobs) => out.push(`cancel ${jobs.map(({ index }) => index)}`),
    forget: ({ key }) => out.push(`forget ${key}`),
    repeat: ({ index, ticket }, ending) => out.push(`${index} is ticket ${ticket}: ${ending?.type ?? 'under way'}`),
  });
  function owner(term: number) {
    const send = ({ indexes, ranks }: any) => out.push(`offer [${indexes}] ranks [${ranks}]`);
    const session: any = { originId: `owner ${term}`, shared: new Map(), link: { send } };
    const rules: any = { submission: 's', term, repeatable };
    return {
      session,
      sends(...indexes: number[]) {
        const jobs = indexes.map(
          (index) => new NodeJob({ id: 't', session, rules, attempt: 1 } as any, index, index, 0, 0),
        );
        if (!custody.admit(session, jobs)) return [];
        for (const job of jobs) held.add(job);
        return jobs;
      },
      asks: (since = 1) => custody.offer(session, { submission: 's', term, since } as any),
      resumes: (...positions: number[]) => custody.resume(session, { rules, positions, ticket: 50 } as any),
    };
  }
  function finish(job: NodeJob | undefined) {
    held.delete(job!);
    custody.ended(job!, { type: 'done', value: 1 });
  }
  return { custody, owner, finish, heard: () => out.splice(0) };
}

test('an outcome is kept until it is journalled', () => {
  const { custody, owner, finish } = node();
  const first = owner(1);
  finish(first.sends(7)[0]);
  expect(custody.awaitedOwners()).toEqual(['owner 1']);
  custody.journalled(first.session, [7]);
  expect([...custody.tasks()]).toEqual([]);
});

test('a new owner is offered what the node has, hears of what it chooses, and the rest is cancelled', () => {
  const { owner, finish, heard } = node();
  finish(owner(1).sends(0, 1, 2)[0]);
  const second = owner(2);
  second.asks();
  expect(heard()).toEqual(['offer [0,1,2] ranks [2,1,1]']);
  second.resumes(0, 1);
  expect(heard()).toEqual(['0 is ticket 50: done', '1 is ticket 51: under way', 'cancel 2']);
});

test("a deposed owner's late jobs are refused, even once the node holds nothing", () => {
  const { owner } = node();
  owner(2).asks();
  expect(owner(1).sends(0)).toEqual([]);
});

test('after a retry only values are offered', () => {
  const { owner, finish, heard } = node();
  finish(owner(1).sends(0, 1)[0]);
  owner(2).asks(2);
  expect(heard()).toEqual(['cancel 1', 'offer [0] ranks [2]']);
});

test('shared data outlasts its owner for as long as its attempts do', () => {
  const { custody, owner, heard } = node();
  const first = owner(1);
  first.session.shared.set('t', { key: 9 });
  first.sends(0);
  custody.sessionEnded(first.session, false);
  expect([heard(), first.session.shared.size]).toEqual([[], 0]);
  custody.drop([...custody.tasks()][0]!);
  expect(heard().sort()).toEqual(['cancel 0', 'forget 9']);
});

test.each([
  [true, 'offer [] ranks []'],
  [false, 'offer [0] ranks [0]'],
])('a withdrawn attempt leaves a failure only if it must not run twice (repeatable: %s)', (repeatable, offer) => {
  const { custody, owner, heard } = node(repeatable);
  const first = owner(1);
  custody.withdrawn(first.session, [0], first.sends(0));
  owner(2).asks();
  expect(heard()).toEqual(['cancel 0', offer]);
});
