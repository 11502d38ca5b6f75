export { type BrokerInfo, connectNats, type NatsOptions, type NatsPorts } from './connect.js';
