import { startGrid } from 'rekindle';
import { DETECTION_TIMEOUT } from './fleet.js';
import { DurableReceipts } from './tasks.js';

/* Submits a durable task and owns it until it is killed or stopped. */

const { servers, id, lot, order } = JSON.parse(process.argv[2] as string);
const grid = await startGrid({ servers, failureDetectionTimeout: DETECTION_TIMEOUT });
const task = grid.submit(DurableReceipts, lot, { id, order });
task.on('task.progress', ({ progress }) => progress.completed > 0 && console.error('journalled'));
process.on('SIGTERM', () => grid.stop().then(() => process.exit()));
task.result.catch((error) => {
  if (error.code !== 'GRID_STOPPED') throw error;
});
