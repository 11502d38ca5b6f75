import { GridTask, GridTaskName, GridTaskOptions, GridTaskSpis, type JobContext, JobFailoverError } from 'rekindle';
import { startTestGrid } from 'rekindle/testing';
import { onTestFinished } from 'vitest';

export interface Work {
  ms: number;
  /** What it is counted as holding, and what `Sized` asks for. A list has an entry for each attempt. */
  needs?: any;
  label?: string;
  failsUntil?: number;
  on?: string;
  children?: Work[];
}

const needsAt = ({ needs = {} }: Work, attempt: number) =>
  Array.isArray(needs) ? needs[Math.min(attempt, needs.length) - 1] : needs;

/** A test grid whose jobs take virtual time, and keep their own count of what they hold on each node. */
export async function workshop(nodes: Record<string, any>, options: any = {}, spis: any = {}) {
  const starts: { label?: string; index: number; attempt: number; node: string; at: number }[] = [];
  const held: Record<string, Record<string, number>> = {};
  const peaks: Record<string, Record<string, number>> = {};

  async function hold(work: Work, job: JobContext) {
    const { name: node } = job.node;
    const count = (sign: number) => {
      for (const [name, amount] of Object.entries<number>({ slots: 1, ...needsAt(work, job.attempt) })) {
        const now = Number(((held[node]?.[name] ?? 0) + sign * amount).toFixed(6));
        held[node] = { ...held[node], [name]: now };
        peaks[node] = { ...peaks[node], [name]: Math.max(now, peaks[node]?.[name] ?? 0) };
      }
    };
    count(1);
    await grid.clock.sleep(work.ms);
    count(-1);
  }

  @GridTaskSpis(spis)
  class Plain extends GridTask {
    split(jobs: Iterable<Work>) {
      return jobs;
    }
    async execute(work: Work, job: JobContext): Promise<string> {
      const { index, attempt, node } = job;
      starts.push({ label: work.label, index, attempt, node: node.name, at: now() });
      if (work.children) {
        await hold(work, job);
        await job.execute(Sized, work.children);
      }
      await hold(work, job);
      if (attempt < (work.failsUntil ?? 0)) throw new JobFailoverError('Too small.');
      return node.name;
    }
  }
  class Other extends Plain {}
  @GridTaskOptions({ resources: needsAt })
  class Sized extends Plain {}
  @GridTaskOptions({ resources: needsAt })
  @GridTaskName('Mapped')
  class Mapped extends Plain {
    override split = undefined as any;
    map(jobs: Work[], offered: any[]) {
      return jobs.map((arg) => ({ arg, node: offered.find(({ name }) => name === arg.on) ?? offered[0] }));
    }
  }

  const plans = Object.entries(nodes).map(([name, { slots = 1, collisionSpi, ...resources }]) => ({
    name,
    executors: slots,
    collisionSpi,
    resources,
  }));
  const grid = await startTestGrid({ tasks: [Plain, Other, Sized, Mapped], nodes: plans, ...options });
  onTestFinished(() => grid.stop());
  const began = grid.clock.now();
  const now = () => grid.clock.now() - began;
  return {
    grid,
    now,
    starts,
    peaks,
    Plain,
    Other,
    Sized,
    Mapped,
    run: (task: any, jobs: Iterable<Work>, own?: any): Promise<any> => grid.clock.until(grid.execute(task, jobs, own)),
    startsOf: (label: string) => starts.filter((start) => start.label === label),
  };
}

export const many = (count: number, work: Work): Work[] => Array(count).fill(work);

/** Jobs of uneven length, so that they never all end at once. */
export function* endless(work: Work): Iterable<Work> {
  for (let index = 0; ; index++) yield { ...work, ms: work.ms + ((index * 37) % work.ms) };
}
