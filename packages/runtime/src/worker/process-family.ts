import { readdirSync, readFileSync } from 'node:fs';

/** A process may end between the listing and the read, and only Linux has the files at all. */
function orElse<TValue>(read: () => TValue, fallback: TValue): TValue {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const read = (pid: string, file: string): string => orElse(() => readFileSync(`/proc/${pid}/${file}`, 'latin1'), '');

/** The parent and the process group in the text of a `/proc/<pid>/stat`. */
export function familyIn(stat: string): { readonly parent: number; readonly group: number } {
  const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { parent: Number(parent), group: Number(group) };
}

/** Gives `undefined` if the text has neither field. Mapped files are left out, since the system can reclaim them. */
function mibIn(text: string, fields: RegExp): number | undefined {
  const found = [...text.matchAll(fields)];
  return found.length > 0 ? found.reduce((sum, [, kib]) => sum + Number(kib) / 1024, 0) : undefined;
}

export const residentMiB = (pid: string): number => mibIn(read(pid, 'status'), /^Rss(?:Anon|Shmem):\s+(\d+)/gm) ?? 0;
const proportionalMiB = (pid: string): number =>
  mibIn(read(pid, 'smaps_rollup'), /^Pss_(?:Anon|Shmem):\s+(\d+)/gm) ?? residentMiB(pid);

/** Follows all that this process has started: its process group, and its descendants that have left the group. */
export class ProcessFamily {
  /** Whether each process on the machine belongs, so that each is looked at only once. */
  #belongs = new Map<string, boolean>();

  get isEmpty(): boolean {
    return this.#members().length === 0;
  }

  /** Quick, but it counts a page that forked processes share once for each. */
  roughMiB(): number {
    return this.#members().reduce((sum, pid) => sum + residentMiB(pid), 0);
  }

  exactMiB(): number {
    return this.#members().reduce((sum, pid) => sum + proportionalMiB(pid), 0);
  }

  #members(): string[] {
    const known = this.#belongs;
    const belongs = new Map([[String(process.pid), true]]);
    const check = (pid: string): boolean => {
      let verdict = belongs.get(pid) ?? known.get(pid);
      if (verdict === undefined) {
        const { parent, group } = familyIn(read(pid, 'stat'));
        verdict = group === process.pid || (parent > 0 && check(String(parent)));
      }
      belongs.set(pid, verdict);
      return verdict;
    };
    const pids = orElse(() => readdirSync('/proc'), []).filter((name) => Number(name) && Number(name) !== process.pid);
    this.#belongs = belongs;
    return pids.filter(check);
  }
}
