import type { Amounts } from '@rekindle/core';
import * as v from 'valibot';
import type { Sealed } from '../codec/values.js';
import { PEER_ID } from '../subjects.js';

/** The most jobs that one message names. */
const MAX_JOBS_PER_MESSAGE = 2 ** 21;

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isColumn = (value: unknown): value is unknown[] => Array.isArray(value) && value.length <= MAX_JOBS_PER_MESSAGE;

export const count = v.custom<number>(isCount);
/** Checked in one call, since a column has an entry for each job. */
export const counts = v.custom<number[]>((value) => isColumn(value) && value.findIndex((item) => !isCount(item)) < 0);
export const sealed = v.optional(v.custom<Sealed>(() => true));
export const sealedColumn = v.custom<Sealed[]>(isColumn);
export const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
export const amounts = v.custom<Amounts>(
  (value) => typeof value === 'object' && value !== null && Object.values(value).every((one) => v.is(amount, one)),
);
export const peerId = v.pipe(v.string(), v.regex(PEER_ID));

export const gridNode = v.object({
  id: peerId,
  name: v.string(),
  attributes: v.record(v.string(), v.union([v.string(), v.number(), v.boolean()])),
});

type Tagged = v.ObjectSchema<v.ObjectEntries & { type: v.LiteralSchema<string, undefined> }, undefined>;

/** A union told apart by `type`. Unlike `v.variant`, it does not try its members in turn. */
export function byType<const TMembers extends readonly Tagged[]>(members: TMembers) {
  const schemas = new Map<unknown, TMembers[number]>(members.map((member) => [member.entries.type.literal, member]));
  return v.lazy((input) => schemas.get((input as { type?: unknown } | null | undefined)?.type) ?? v.never());
}
