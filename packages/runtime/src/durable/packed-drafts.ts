import type { BatchRecord, ClaimRecord, DraftRecord, JournalRecord, PackedDrafts, SpecRecord } from './records.js';

/** The first record of a draft's journal. */
export function draftClaim(owner: ClaimRecord, submission: string): JournalRecord {
  const record = { serial: 0, owner, nonce: submission, ...owner };
  return record;
}

/** For drafts of one lane and one owner. An object that occurred in each would also make the encoder start again. */
export function packDrafts(drafts: readonly DraftRecord[]): PackedDrafts {
  const { spec, journal } = drafts[0] as DraftRecord;
  return {
    spis: spec.spis,
    owner: journal[0]?.owner,
    each: drafts.map(({ id, spec, journal: [, batch] }, at) => ({
      id,
      spec: {
        ...spec,
        spis: undefined,
        options: spec.options === drafts[at - 1]?.spec.options ? undefined : { ...spec.options },
      },
      batch: batch && { ...(batch as BatchRecord), owner: undefined },
    })),
  };
}

export function unpackDrafts({ spis, owner, each }: PackedDrafts): DraftRecord[] {
  let options: SpecRecord['options'] = {};
  return each.map(({ id, spec, batch }) => {
    options = spec.options ?? options;
    const journal = owner ? [draftClaim(owner, spec.submission)] : [];
    if (owner && batch) journal.push({ ...batch, serial: 1, owner });
    return { id, spec: { ...spec, spis, options }, journal };
  });
}
