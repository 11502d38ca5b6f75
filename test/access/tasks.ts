import { GridTask, GridTaskDurable, type JobContext, JobFailoverError } from 'rekindle';

export class Where extends GridTask {
  split(count = 1) {
    return Array(count).fill(0);
  }
  execute(_: number, job: JobContext) {
    return job.node.name;
  }
}

/** Saves each key's position under it, twice, and then loads them all. */
export class Checkpoints extends GridTask {
  split(keys: string[]) {
    return [keys];
  }
  async execute(keys: string[], job: JobContext) {
    for (const [position, key] of [...keys.entries(), ...keys.entries()]) await job.saveCheckpoint(key, position);
    return { node: job.node.name, loaded: await Promise.all(keys.map((key) => job.loadCheckpoint(key))) };
  }
}

@GridTaskDurable()
export class DurableCheckpoints extends Checkpoints {}

/** Puts its input in everything that a job can send, and fails in the way that it is told to. */
export class Indiscreet extends GridTask {
  shared({ secret }: { secret: string }) {
    return secret;
  }
  split({ secret }: { secret: string }) {
    return ['succeed', 'throw', 'move', 'crash', 'delegate'].map((does) => ({ does, secret }));
  }
  async execute({ does, secret }: { does: string; secret: string }, job: JobContext): Promise<unknown> {
    job.progress(secret);
    await job.saveCheckpoint(secret, secret);
    if (does === 'throw') throw new Error(`cannot parse ${secret}`);
    if (does === 'move') throw new JobFailoverError(`cannot reach ${secret}`);
    if (does === 'crash') void Promise.reject(new Error(`cannot store ${secret}`));
    if (does === 'delegate') return job.execute(Checkpoints, [secret]);
    return secret;
  }
}
