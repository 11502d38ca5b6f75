import { type Context, ServiceBroker } from 'moleculer';
import { type Item, work } from '../work.js';
import { type Brokers, type Contestant, WORKERS, windowed } from './contestant.js';

const WINDOW = 1000;

function broker({ nats }: Brokers, nodeID: string): ServiceBroker {
  return new ServiceBroker({
    nodeID,
    transporter: nats,
    logger: false,
    validator: false,
    retryPolicy: { enabled: true, retries: 5 },
  });
}

export const moleculer: Contestant = {
  settings: `NATS transporter, JSON, retries on; logger, validator, metrics and tracing off; ${WINDOW} calls in flight`,
  serve(brokers, worker) {
    const node = broker(brokers, `worker-${worker}`);
    node.createService({
      name: 'bench',
      actions: { work: ({ params }: Context<{ item: Item }>) => work(params.item) },
    });
    node.createService({ name: `worker${worker}` });
    return node.start();
  },
  async connect(brokers) {
    const origin = broker(brokers, 'origin');
    await origin.start();
    await origin.waitForServices(
      Array.from({ length: WORKERS }, (_, worker) => `worker${worker}`),
      30_000,
      50,
    );
    return (items) => windowed(items, WINDOW, (item) => origin.call('bench.work', { item }));
  },
};
