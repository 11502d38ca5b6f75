import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { FlowProducer, type Job, Queue, QueueEvents, Worker } from 'bullmq';
import { type Item, work } from '../work.js';
import { type Brokers, type Contestant, POLL_MS } from './contestant.js';

const CONCURRENCY = 50;
const BULK = 1000;
const JOB_OPTIONS = { attempts: 6, removeOnComplete: true };
const SETTINGS = `concurrency ${CONCURRENCY} a worker, 6 attempts, removeOnComplete`;

function connectionTo({ redisPort }: Brokers): { connection: { host: string; port: number } } {
  return { connection: { host: '127.0.0.1', port: redisPort } };
}

function serve(brokers: Brokers, queue: string, processor: (job: Job) => Promise<unknown>): Promise<unknown> {
  return new Worker(queue, processor, { ...connectionTo(brokers), concurrency: CONCURRENCY }).waitUntilReady();
}

/** Gives a function that waits for a job's value. One listener serves all, which is faster than `waitUntilFinished`. */
async function completions(brokers: Brokers, queue: string): Promise<(jobId: string) => Promise<unknown>> {
  const events = new QueueEvents(queue, { ...connectionTo(brokers), lastEventId: '0' });
  const waiting = new Map<string, (value: unknown) => void>();
  events.on('completed', ({ jobId, returnvalue }) => {
    waiting.get(jobId)?.(returnvalue);
    waiting.delete(jobId);
  });
  await events.waitUntilReady();
  return (jobId) => new Promise((resolve) => waiting.set(jobId, resolve));
}

const runItem = async ({ data }: Job<{ item: Item }>): Promise<unknown> => work(data.item);

const queueFor = (brokers: Brokers): Queue =>
  new Queue(brokers.name, { ...connectionTo(brokers), streams: { events: { maxLen: 100_000 } } });

async function addAll(queue: Queue, jobs: Parameters<Queue['addBulk']>[0]): Promise<void> {
  for (let at = 0; at < jobs.length; at += BULK) await queue.addBulk(jobs.slice(at, at + BULK));
}

let lastId = 0;
const jobFor = (item: Item) => ({ name: 'work', data: { item }, opts: { ...JOB_OPTIONS, jobId: `j${++lastId}` } });

export const bullmq: Contestant = {
  settings: `${SETTINGS}; addBulk of ${BULK}, values through QueueEvents`,
  serve: (brokers) => serve(brokers, brokers.name, runItem),
  async connect(brokers) {
    const queue = queueFor(brokers);
    const completion = await completions(brokers, brokers.name);
    return {
      async map(items) {
        const jobs = items.map(jobFor);
        const values = jobs.map(({ opts }) => completion(opts.jobId));
        await addAll(queue, jobs);
        return Promise.all(values);
      },
      async call(item) {
        const { name, data, opts } = jobFor(item);
        const value = completion(opts.jobId);
        await queue.add(name, data, opts);
        return value;
      },
    };
  },
  async store(brokers, items) {
    const queue = queueFor(brokers);
    await addAll(queue, items.slice(0, -1).map(jobFor));
    const last = await queue.add('work', { item: items.at(-1) });
    return async () => {
      while ((await queue.getJobCountByTypes('wait', 'active')) > 0) await sleep(POLL_MS);
      return (await queue.getJob(last.id as string))?.returnvalue;
    };
  },
};

export const bullmqFlows: Contestant = {
  settings: `${SETTINGS}; one parent that gathers its children's values`,
  serve: (brokers) =>
    Promise.all([
      serve(brokers, 'children', async (job) => [job.data.at, await runItem(job)]),
      serve(brokers, 'parents', async (job) => {
        const values: unknown[] = [];
        for (const [at, value] of Object.values(await job.getChildrenValues<[number, unknown]>())) values[at] = value;
        return values;
      }),
    ]),
  async connect(brokers) {
    const flows = new FlowProducer(connectionTo(brokers));
    const completion = await completions(brokers, 'parents');
    const map = async (items: readonly Item[]): Promise<unknown[]> => {
      const jobId = randomUUID();
      const values = completion(jobId);
      const children = items.map((item, at) => ({
        name: 'work',
        queueName: 'children',
        data: { item, at },
        opts: JOB_OPTIONS,
      }));
      await flows.add({ name: 'gather', queueName: 'parents', opts: { ...JOB_OPTIONS, jobId }, children });
      return values as Promise<unknown[]>;
    };
    return { map, call: async (item) => (await map([item]))[0] };
  },
};
