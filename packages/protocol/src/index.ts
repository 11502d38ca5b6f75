export * from './channel.js';
export * from './chunks.js';
export { isPlainObject } from './codec/classes.js';
export * from './codec/fingerprint.js';
export {
  decodeRecord,
  encodeRecord,
  refuseUnknownFormat,
  STORE_FORMAT_VERSION,
  sealedFromBytes,
  sealedToBytes,
} from './codec/records.js';
export * from './codec/thrown.js';
export { type Sealed, seal, sizeOf, totalSizeOf, unseal, unsealAnyTypes } from './codec/values.js';
export * from './fifo.js';
export * from './frames.js';
export * from './link.js';
export * from './messages/body.js';
export * from './messages/link-messages.js';
export * from './messages/notices.js';
export { type HeldJob, nodeDeparture, TASK_LOGS, type TaskLog, taskReport } from './messages/reports.js';
export * from './record-log.js';
export * from './send-window.js';
export * from './sockets.js';
export * from './stacks.js';
export * from './store.js';
export * from './subjects.js';
export * from './transport.js';
export * from './versions.js';
