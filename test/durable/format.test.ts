import { deepStrictEqual } from 'node:assert';
import { STORE_FORMAT_VERSION } from '@rekindle/protocol';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { failureOf } from '../support/grids.js';
import { quickGrid, sharedServer } from './harness.js';
import { lastingKeys, readEntries, recordIn, writeEntries } from './raw-store.js';
import { loadRecording } from './recording.js';
import { STORED_TASKS, stage, Tally } from './stored-tasks.js';
import { upTo } from './tasks.js';

const newPlace = sharedServer();

// A new format version fails here until record-store.ts has recorded it.
test.each(upTo(STORE_FORMAT_VERSION))('a store recorded in format %i gives the right answers', async (version) => {
  const place = newPlace();
  const entries = loadRecording(version);
  await writeEntries(place, entries);
  stage.ran = [];
  const { grid, addNode } = await quickGrid(place, STORED_TASKS);
  await addNode();
  const resultOf = async (id: string) => (await grid.attach(id)).result;
  const noSuchSite = { name: 'RangeError', message: 'No such site.', code: 'E_SITE' };

  expect(await resultOf('survey 1')).toMatchObject({
    values: [
      { site: 'north', attempt: 1 },
      { site: 'slow', attempt: 2, checkpoint: { metres: 40 } },
      { site: 'south', attempt: 1 },
    ],
    failures: [{ arg: { site: 'broken' }, code: 'JOB_FAILED', cause: noSuchSite }],
  });
  expect(await resultOf('tally')).toEqual({ seen: upTo(24), largest: 24 });
  expect(await resultOf('kiln')).toEqual([42]);
  expect(await grid.execute(Tally, 3, { id: 'finished' })).toEqual({ seen: upTo(3), largest: 3 });
  expect(await failureOf(resultOf('failed'))).toMatchObject({ code: 'JOB_FAILED', cause: noSuchSite });

  const unfinished = ['kiln fire', 'survey slow', ...[18, 20, 21, 22, 23, 24].map((n) => `tally ${n}`)];
  expect(stage.ran.filter((what) => !what.startsWith('ferry')).sort()).toEqual(unfinished);

  if (version === 1) {
    expect((await failureOf(grid.retry('failed'))).code).toBe('NOT_RETRYABLE');
  } else {
    const draft = recordIn(entries.find((entry) => entry.area === 'queue' && recordIn(entry).drafts)!);
    await expect.poll(() => grid.status(draft.id).catch(() => {})).toMatchObject({ output: ['draft landed'] });
    expect(await resultOf('ferry')).toEqual(['queued landed']);
    expect(await failureOf((await grid.retry('failed')).result)).toMatchObject({ cause: noSuchSite });
    expect(stage.ran.filter((what) => what.startsWith('ferry'))).toEqual(['ferry queued']);
  }
  // Only a task with failures keeps its work.
  const others = async () => (await lastingKeys(place)).filter((key) => !/^\w+\.(survey|failed)/.test(key));
  await expect.poll(others).toEqual([]);
});

test('a store in an unknown format is refused with the fix, and left as it is', async () => {
  const place = newPlace();
  const entries = loadRecording(STORE_FORMAT_VERSION);
  for (const { data } of entries) data[0] = STORE_FORMAT_VERSION + 1;
  await writeEntries(place, entries);
  const logs: any[] = [];
  const logger = pino({ level: 'warn' }, { write: (line) => logs.push(JSON.parse(line)) });
  const { grid, addNode } = await quickGrid(place, STORED_TASKS, { logger });
  const message = expect.stringMatching(new RegExp(`format version ${STORE_FORMAT_VERSION + 1}.*Upgrade Rekindle`));

  for (const attempt of [() => grid.attach('tally'), () => grid.execute(Tally, 3, { id: 'finished' })]) {
    expect(await failureOf(attempt())).toMatchObject({ code: 'STORE_FORMAT', message });
  }
  await addNode();
  await expect.poll(() => logs).toContainEqual(expect.objectContaining({ reason: message }));
  deepStrictEqual(await readEntries(place), entries);
});
