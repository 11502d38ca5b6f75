import { pino } from 'pino';
import { startGrid } from 'rekindle';
import { Numbers } from './tasks.js';

/* A program that submits one durable task, and so is its first owner. It prints what its handle tells it. */

const { options, plan, id } = JSON.parse(process.argv[2] as string);
const grid = await startGrid({ ...options, logger: pino(pino.destination({ dest: 2, sync: true })) });
const task = grid.submit(Numbers, plan, { id });
task.on('task.progress', ({ progress }) => console.log(`journalled ${progress.completed}`));
console.log(`output ${JSON.stringify(await task.result)}`);
await grid.stop();
