import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deferred } from '../support/waiting.js';
import { JournalWriter } from './journal-writer.js';

/** A writer whose claim has the serial 4. Each call of its log waits for `answer`. */
function scene() {
  const out: string[] = [];
  let pending = deferred<unknown>();
  const ask = (what: string): any => {
    pending = deferred();
    return out.push(what) && pending.promise;
  };
  const log: any = {
    append: ({ type, serial }: any) => ask(`append ${type} ${serial}`),
    isUpToDate: () => ask('read'),
  };
  const listener = { fenced: () => out.push('fenced'), failed: () => out.push('failed'), idle: () => out.push('idle') };
  const writer = new JournalWriter(log, { serial: 4 } as any, listener);
  const heard = () => nextTurn().then(() => out.splice(0));
  function answer(value: unknown) {
    if (value instanceof Error) pending.reject(value);
    else pending.resolve(value);
    return heard();
  }
  return { writer, out, heard, answer };
}

test('records are appended one at a time, with serials that follow the claim', async () => {
  const { writer, out, heard, answer } = scene();
  writer.write({ type: 'retry' }, (revision) => out.push(`stored as ${revision}`));
  writer.write({ type: 'release' });
  expect(await heard()).toEqual(['append retry 5']);
  expect(await answer(70)).toEqual(['stored as 70', 'append release 6']);
  expect([await answer(71), await writer.settled]).toEqual([['idle'], true]);
});

test.each([
  ['is refused', undefined, 'fenced'],
  ['fails', new Error('Full.'), 'failed'],
])('after an append that %s, nothing more is written', async (_, reply, said) => {
  const { writer, out, heard, answer } = scene();
  writer.write({ type: 'retry' }, () => out.push('stored'));
  writer.write({ type: 'release' });
  await heard();
  expect([await answer(reply), await writer.settled]).toEqual([[said, 'idle'], false]);
});

test('a check finds a new owner without writing', async () => {
  const { writer, heard, answer } = scene();
  writer.check();
  expect(await heard()).toEqual(['read']);
  expect(await answer(false)).toEqual(['fenced', 'idle']);
});
