import { startGrid } from 'rekindle';
import { Steps, StoredSteps } from './tasks.js';

/* A program that maps one task over copies of a step. */

const { options, task, step, count, run } = JSON.parse(process.argv[2] as string);
const grid = await startGrid(options);
await grid.map(task === 'Steps' ? Steps : StoredSteps, Array(count).fill(step), run);
await grid.stop();
