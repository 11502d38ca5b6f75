import { readFileSync, writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { isWhole, type RawEntry, recordIn } from './raw-store.js';

/* A recorded store is a JSON list of its entries. `gzip` holds an entry's exact bytes, and `shows` is for readers. */

export const recordingOf = (version: number) => new URL(`./stores/format-${version}.json`, import.meta.url);

const summaryOf = (entry: RawEntry) =>
  inspect(recordIn(entry), { depth: 3, maxStringLength: 48, breakLength: Number.POSITIVE_INFINITY, compact: true })
    .replace(/<Buffer[^>]*>/g, '<bytes>')
    .replace(/ +'\.\.\./g, "'...");

/** Refuses to replace a recording. */
export function saveRecording(version: number, entries: readonly RawEntry[]): void {
  const saved = entries.map((entry) => ({
    area: entry.area,
    key: entry.key,
    shows: isWhole(entry) ? summaryOf(entry) : 'a piece of a record',
    gzip: gzipSync(entry.data).toString('base64'),
  }));
  writeFileSync(recordingOf(version), `${JSON.stringify(saved, null, 2)}\n`, { flag: 'wx' });
}

export function loadRecording(version: number): RawEntry[] {
  const saved: (Omit<RawEntry, 'data'> & { gzip: string; shelf: RawEntry['area'] })[] = JSON.parse(
    readFileSync(recordingOf(version), 'utf8'),
  );
  // The first recording has an older name for the area, and recordings are never edited.
  return saved.map(({ shelf, area = shelf, key, gzip }) => ({
    area,
    key,
    data: gunzipSync(Buffer.from(gzip, 'base64')),
  }));
}
