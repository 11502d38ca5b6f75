export { findChromium } from './browser.mjs';
export { replaceFile } from './files.mjs';
export { PNPM } from './install.mjs';
export { findNatsServer } from './nats-binary.mjs';
export { NatsServer, startNatsCluster, startNatsServer, stopNatsServers } from './nats-server.mjs';
export { findOnPath, root } from './shell.mjs';
