import { exampleGrid } from '../example-grid.js';
import { sampleMarket } from './pricing.js';
import { ValueAtRisk } from './tasks.js';

// By default a node runs one executor for each core.
const grid = await exampleGrid({ tasks: new URL('./tasks.ts', import.meta.url), nodes: 1 });
grid.on('job.moved', ({ index, from, to }) => console.log(`Batch ${index} moved from ${from.name} to ${to.name}`));

try {
  const simulation = { market: sampleMarket(3), batches: 5000, pathsPerBatch: 2000, tolerance: 0.005 };
  const { valueAtRisk, losses } = await grid.execute(ValueAtRisk, simulation);
  console.log(`Stopped after ${losses.paths / simulation.pathsPerBatch} of ${simulation.batches} batches`);
  console.log(`On 99 days in 100 the loss is under ${valueAtRisk.toFixed(2)}%`);
} finally {
  await grid.stop();
}
