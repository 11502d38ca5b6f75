import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { GridTask, GridTaskDurable, GridTaskOptions, type JobContext, JobFailoverError, registerType } from 'rekindle';
import { gate, mark } from '../support/trail.js';

const range = (length: number) => Array.from({ length }, (_, index) => index);

export class Quick extends GridTask {
  split(ms = 0) {
    return [ms];
  }
  execute(ms: number) {
    return ms > 0 ? setTimeout(ms) : undefined;
  }
}

function readRow(row: number): never {
  throw new RangeError(`no row ${row}`, { cause: new TypeError('the deeper reason') });
}

export class Throws extends GridTask {
  split() {
    return ['a secret argument'];
  }
  execute(_: string, job: JobContext) {
    readRow(job.index);
  }
}

export class BadSum extends Quick {
  reduce() {
    return readRow(7);
  }
}

/** Of 100 jobs, job 42 reports progress and then waits for the gate. */
export class OneHangs extends GridTask {
  split(trail: string) {
    return range(100).map(() => trail);
  }
  async execute(trail: string, job: JobContext) {
    if (job.index !== 42) return;
    job.progress({ page: 3, token: 'a secret token' });
    mark(trail, job);
    await gate(trail, 'gate', job.signal);
  }
}

/** Every job waits for the gate. */
export class Waits extends GridTask {
  split({ trail, jobs }: { trail: string; jobs: number }) {
    return range(jobs).map(() => trail);
  }
  async execute(trail: string, job: JobContext) {
    mark(trail, job);
    await gate(trail, 'gate', job.signal);
  }
}

/** Of 60 jobs, each moves once. Then 12 fail on their second node too, and 3 in another way. */
@GridTaskOptions({ partialResults: true })
export class Patchy extends GridTask {
  split() {
    return range(60);
  }
  execute(row: number, job: JobContext) {
    if (job.attempt === 1 || row % 5 === 0) throw new JobFailoverError(`row ${row} is locked`);
    return row % 20 === 1 ? readRow(row) : row;
  }
}

@GridTaskDurable()
export class Stored extends Waits {}

/** Its one job starts a `Stage`, whose one job starts a `Stored`. */
@GridTaskDurable()
export class Pipeline extends GridTask {
  split(trail: string) {
    return [trail];
  }
  execute(trail: string, job: JobContext): Promise<unknown> {
    return job.execute(Stage, trail);
  }
}

export class Stage extends Pipeline {
  override execute(trail: string, job: JobContext) {
    return job.execute(Stored, { trail, jobs: 2 });
  }
}

class Total {
  constructor(readonly cents: number) {}
  toString() {
    return `${this.cents} cents`;
  }
}
registerType(Total, {
  name: 'reports.Total',
  encode: ({ cents }) => ({ cents }),
  decode: ({ cents }) => new Total(cents),
});

/** The last of its three jobs fails until the file exists. */
@GridTaskDurable()
export class NeedsFile extends GridTask {
  split(file: string) {
    return [undefined, undefined, file];
  }
  async execute(file: string | undefined) {
    if (file) await setTimeout(100);
    return file && !existsSync(file) ? readRow(2) : 100;
  }
  reduce(values: number[]) {
    return new Total(values.reduce((sum, value) => sum + value));
  }
}
