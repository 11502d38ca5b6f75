import { type BrokerOptions, type Context, ServiceBroker } from 'moleculer';
import { type Item, work } from '../work.js';
import { type Brokers, type Client, type Contestant, clientCalling, IN_FLIGHT, WORKERS } from './contestant.js';

function contestant(
  format: string,
  serializer: BrokerOptions['serializer'],
  arrivesAs?: Client['arrivesAs'],
): Contestant {
  const broker = ({ nats, name }: Brokers, nodeID: string): ServiceBroker =>
    new ServiceBroker({
      namespace: name,
      nodeID,
      transporter: nats,
      serializer,
      logger: false,
      validator: false,
      retryPolicy: { enabled: true, retries: 5 },
    });
  return {
    settings: `NATS transporter, ${format}, retries on; logger, validator, metrics and tracing off; ${IN_FLIGHT}`,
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
      return { ...clientCalling((item) => origin.call('bench.work', { item })), arrivesAs };
    },
  };
}

export const moleculer = contestant('JSON', 'JSON', (value) => JSON.parse(JSON.stringify(value)));
export const moleculerCbor = contestant('CBOR with records', { type: 'CBOR', options: { useRecords: true } });
