import { type GridNode, GridTask, GridTaskSpis, type JobContext, JobFailoverError, startGrid } from 'rekindle';
import { zoneAwareFailover } from './policy.js';

@GridTaskSpis({ failoverSpi: 'zoneAware' })
class ReadReport extends GridTask {
  /** Starts beside the report's primary copy. */
  map(report: string, nodes: GridNode[]) {
    return nodes.filter(({ name }) => name === 'east-1').map((node) => ({ arg: report, node }));
  }

  execute(report: string, { node }: JobContext) {
    if (node.attributes.zone === 'east') throw new JobFailoverError('storage in the east is down');
    return `${report} was read on ${node.name}`;
  }
}

const zone = (name: string, size: number) =>
  Array.from({ length: size }, (_, index) => ({ name: `${name}-${index + 1}`, attributes: { zone: name } }));

const grid = await startGrid({
  tasks: [ReadReport],
  isolation: 'inline',
  nodes: [...zone('east', 3), ...zone('west', 1)],
  failoverSpi: { zoneAware: zoneAwareFailover },
});
grid.on('job.moved', ({ from, to, reason }) => console.log(`${from.name} → ${to.name}: ${reason}`));
console.log(...(await grid.execute(ReadReport, 'The sales report')));
await grid.stop();
