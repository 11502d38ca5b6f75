import { decodeRecord, encodeRecord, STORE_FORMAT_VERSION } from '@rekindle/protocol';
import { expect, test } from 'vitest';
import { draftClaim, packDrafts, unpackDrafts } from './packed-drafts.js';

const owner = { type: 'claim', origin: 'o', host: 'h', term: 1 } as const;
const spis = { failoverSpi: { name: 'never' } };

function draft(id: string, options: object, hasBatch: boolean): any {
  const batch = hasBatch ? [{ type: 'batch', serial: 1, owner, pulled: 1 }] : [];
  return { id, spec: { submission: id, options, spis }, journal: [draftClaim(owner, id), ...batch] };
}

test('drafts come back whole, and those that shared their options still do', () => {
  const [usual, urgent] = [{}, { timeout: 5 }];
  const drafts = [draft('a', usual, true), draft('b', usual, false), draft('c', urgent, true), draft('d', usual, true)];
  const copies = unpackDrafts(decodeRecord(encodeRecord(packDrafts(drafts)), STORE_FORMAT_VERSION) as any);
  expect(copies).toEqual(drafts);
  expect(copies[1]!.spec.options).toBe(copies[0]!.spec.options);
});
