export { type NatsServer, startNatsCluster, startNatsServer } from '@rekindle/tooling';
