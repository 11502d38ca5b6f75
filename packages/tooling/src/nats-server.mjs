import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { findNatsServer } from './nats-binary.mjs';

/**
 * @typedef {object} NatsServerOptions
 * @property {boolean} [jetstream] Default: true.
 * @property {string} [storeDir] Default: a temporary folder, removed by `stop`.
 * @property {number} [maxPayload] In bytes.
 * @property {number} [maxStore] JetStream's disk limit, in bytes.
 * @property {string} [jetStreamConfig] More text for the `jetstream` block.
 * @property {string} [config] More text for the configuration file.
 */

const HOST = '127.0.0.1';
const WAIT_MS = 30_000;
const FORMING_MS = 10_000;

/** @type {Set<NatsServer>} */
const unstopped = new Set();
process.on('exit', () => {
  for (const server of unstopped) server.abandon();
});

/** A real nats-server on a free loopback port. */
export class NatsServer {
  /** Chosen by the server at its first start, and kept across restarts. */
  port = -1;
  /** All that the server has logged since its last start or reload. */
  log = '';
  #options;
  #directory = mkdtempSync(join(tmpdir(), 'rekindle-nats-'));
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;

  /** @param {NatsServerOptions} options */
  constructor(options) {
    this.#options = options;
    unstopped.add(this);
  }

  get url() {
    return `nats://${HOST}:${this.port}`;
  }

  get pid() {
    return this.#child?.pid;
  }

  /**
   * Starts the server on the same port and store, killing it first if it is running.
   * @param {NatsServerOptions} [changes]
   */
  async restart(changes) {
    await this.kill();
    this.#options = { ...this.#options, ...changes };
    this.log = '';
    const child = spawn(findNatsServer(), ['-c', this.#writeConfig()], { stdio: ['ignore', 'ignore', 'pipe'] });
    this.#child = child;
    child.stderr.on('data', (text) => {
      this.log += text;
    });
    child.on('error', (error) => {
      this.log += error.message;
    });
    child.on('close', () => {
      this.#child = undefined;
    });
    await this.waitForLog(/Server is ready/);
    this.port = Number((await this.waitForLog(/client connections on [\d.]+:(\d+)/))[1]);
  }

  /**
   * Changes the configuration of the running server.
   * @param {NatsServerOptions} changes
   */
  async reload(changes) {
    this.#options = { ...this.#options, ...changes };
    this.#writeConfig();
    this.log = '';
    this.#child?.kill('SIGHUP');
    await this.waitForLog(/Reloaded server configuration/);
  }

  /** @param {RegExp} pattern */
  async waitForLog(pattern) {
    const child = this.#child;
    const settled = new AbortController();
    const timer = setTimeout(() => settled.abort(), WAIT_MS);
    const abort = () => settled.abort();
    child?.once('close', abort);
    try {
      for (;;) {
        const match = pattern.exec(this.log);
        if (match) return match;
        if (!child?.stderr || settled.signal.aborted) {
          throw new Error(`nats-server did not log ${pattern}. It logged:\n${this.log}`);
        }
        await once(child.stderr, 'data', { signal: settled.signal }).catch(abort);
      }
    } finally {
      clearTimeout(timer);
      child?.off('close', abort);
    }
  }

  /** @param {NodeJS.Signals} [signal] `SIGINT` shuts the server down in good order. */
  async kill(signal = 'SIGKILL') {
    if (!this.#child) return;
    const closed = once(this.#child, 'close');
    this.#child.kill(signal);
    this.thaw();
    await closed;
  }

  freeze() {
    this.#child?.kill('SIGSTOP');
  }

  thaw() {
    this.#child?.kill('SIGCONT');
  }

  /** Ends the server for good and removes its temporary files. */
  async stop() {
    await this.kill();
    this.abandon();
  }

  /** `stop` for a process that is exiting and cannot wait. */
  abandon() {
    this.#child?.kill('SIGKILL');
    rmSync(this.#directory, { recursive: true, force: true, maxRetries: 3 });
    unstopped.delete(this);
  }

  #writeConfig() {
    const {
      jetstream = true,
      storeDir = this.#directory,
      maxPayload,
      maxStore,
      jetStreamConfig = '',
      config,
    } = this.#options;
    const limit = maxStore ? `, max_file_store: ${maxStore}` : '';
    const lines = [
      `host: ${HOST}`,
      `port: ${this.port}`,
      jetstream && `jetstream { store_dir: ${JSON.stringify(storeDir)}${limit}\n${jetStreamConfig}\n}`,
      maxPayload && `max_payload: ${maxPayload}`,
      config,
    ];
    const file = join(this.#directory, 'server.conf');
    writeFileSync(file, `${lines.filter(Boolean).join('\n')}\n`);
    return file;
  }
}

/** @param {NatsServerOptions} [options] */
export async function startNatsServer(options = {}) {
  const server = new NatsServer(options);
  await stopOnFailure([server], () => server.restart());
  return server;
}

/**
 * Starts three servers, and waits until they know each other and JetStream has a leader.
 * @param {Omit<NatsServerOptions, 'storeDir'> & { advertise?: boolean }} [options] Without `advertise`, the
 *   servers do not say when they know each other, and only the wait for JetStream is left.
 */
export async function startNatsCluster(options = {}) {
  // Now and then the servers' first routes cross, and they never learn of each other's addresses or elect no leader.
  return formCluster(options).catch(() => formCluster(options));
}

/** @param {NatsServerOptions & { advertise?: boolean }} options */
async function formCluster({ advertise = true, ...options }) {
  const ports = await freePorts(3);
  const routes = ports.map((port) => `"nats://${HOST}:${port}"`).join(', ');
  const servers = ports.map((port, index) => {
    const cluster = `cluster { name: grid, listen: "${HOST}:${port}", routes: [${routes}], no_advertise: ${!advertise} }`;
    return new NatsServer({ ...options, config: `server_name: n${index}\n${cluster}\n${options.config ?? ''}` });
  });
  await stopOnFailure(servers, async () => {
    for (const server of servers) await server.restart();
    for (const server of servers) {
      if (options.jetstream !== false) await server.waitForLog(/new (JetStream cluster )?metadata leader/);
      if (advertise) await waitForPeers(server, servers.length);
    }
  });
  return { servers, urls: servers.map((server) => server.url), stop: () => stopNatsServers(servers) };
}

/** @param {Iterable<NatsServer>} servers Default: all that this process started. */
export async function stopNatsServers(servers = unstopped) {
  await Promise.all([...servers].map((server) => server.stop()));
}

/**
 * @param {NatsServer[]} servers
 * @param {() => Promise<void>} start
 */
async function stopOnFailure(servers, start) {
  try {
    await start();
  } catch (error) {
    await stopNatsServers(servers);
    throw error;
  }
}

/** @param {number} count */
async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => /** @type {import('node:net').AddressInfo} */ (listener.address()).port);
  await Promise.all(listeners.map((listener) => once(listener.close(), 'close')));
  return ports;
}

/**
 * Reads the server's greeting, as its log does not tell routes to different peers apart.
 * @param {NatsServer} server
 * @param {number} size
 */
async function waitForPeers(server, size) {
  for (const deadline = Date.now() + FORMING_MS; Date.now() < deadline; await sleep(50)) {
    const socket = createConnection(server.port, HOST);
    const [greeting] = await once(createInterface(socket), 'line');
    socket.destroy();
    if (JSON.parse(greeting.slice('INFO '.length)).connect_urls?.length === size) return;
  }
  throw new Error(`The cluster did not form. One server logged:\n${server.log}`);
}
