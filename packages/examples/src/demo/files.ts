import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

export interface Totals {
  readonly files: number;
  readonly unreadable: number;
  readonly bytes: number;
  readonly words: number;
  /** A hash over the files' own SHA-256 hashes, in order. */
  readonly digest: string;
}

export type FileFacts = { readonly bytes: number; readonly words: number; readonly sha256: string } | 'unreadable';

export const NO_TOTALS: Totals = { files: 0, unreadable: 0, bytes: 0, words: 0, digest: '' };

const SPACE = 0x20;

/** The regular files under `folder`, sorted. Links are not followed, so none can lead in a circle or out. */
export async function listFiles(folder: string): Promise<string[]> {
  const files: string[] = [];
  const visit = async (parent: string) => {
    for (const entry of await readdir(parent, { withFileTypes: true })) {
      const path = join(parent, entry.name);
      if (entry.isFile()) files.push(path);
      // A folder that cannot be listed stays in the list, to be counted as unreadable.
      else if (entry.isDirectory()) await visit(path).catch(() => files.push(path));
    }
  };
  await visit(folder);
  return files.sort();
}

/** Streams the file, so its size does not matter. A word is a run of bytes above the space character. */
export async function examine(path: string): Promise<FileFacts> {
  const hash = createHash('sha256');
  let bytes = 0;
  let words = 0;
  let previous = SPACE;
  try {
    const chunks: AsyncIterable<Buffer> = createReadStream(path);
    for await (const chunk of chunks) {
      hash.update(chunk);
      bytes += chunk.length;
      words += wordStarts(chunk, previous);
      previous = chunk.at(-1) ?? previous;
    }
  } catch {
    return 'unreadable';
  }
  return { bytes, words, sha256: hash.digest('hex') };
}

function wordStarts(chunk: Buffer, before: number): number {
  let starts = 0;
  for (let at = 0, previous = before; at < chunk.length; at++) {
    const byte = chunk[at] ?? SPACE;
    if (byte > SPACE && previous <= SPACE) starts++;
    previous = byte;
  }
  return starts;
}

export function addFile(totals: Totals, file: FileFacts): Totals {
  if (file === 'unreadable') return { ...totals, unreadable: totals.unreadable + 1 };
  return {
    files: totals.files + 1,
    unreadable: totals.unreadable,
    bytes: totals.bytes + file.bytes,
    words: totals.words + file.words,
    digest: createHash('sha256').update(totals.digest).update(file.sha256).digest('hex'),
  };
}
