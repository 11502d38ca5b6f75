import { setTimeout } from 'node:timers/promises';
import { GridTask, GridTaskName, type JobContext } from 'rekindle';
import { addFile, examine, type FileFacts, NO_TOTALS, type Totals } from './files.js';

const MOST_JOBS = 120;
const STALL_LIMIT = 60_000;

interface Batch {
  readonly files: string[];
  /** Its first attempt calls out and stalls, so that the demo can kill a node mid-job however small the folder is. */
  readonly bait: boolean;
}

/** Nothing here handles a lost node: the grid does. */
@GridTaskName('count-words')
export class CountWords extends GridTask {
  split(files: string[]): Batch[] {
    const size = Math.ceil(files.length / MOST_JOBS);
    const jobs = Math.ceil(files.length / size);
    return Array.from({ length: jobs }, (_, index) => ({
      files: files.slice(index * size, (index + 1) * size),
      bait: index === Math.floor(jobs / 3),
    }));
  }

  async execute({ files, bait }: Batch, job: JobContext) {
    if (bait && job.attempt === 1) {
      job.progress('kill my node');
      await setTimeout(STALL_LIMIT, undefined, { signal: job.signal });
    }
    const facts: FileFacts[] = [];
    for (const file of files) facts.push(await examine(file));
    return facts;
  }

  initial() {
    return NO_TOTALS;
  }

  fold(totals: Totals, facts: FileFacts[]) {
    return facts.reduce(addFile, totals);
  }
}
