import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CommandError } from '../exit.js';

export interface BrokerFlags {
  readonly natsPort: number;
  readonly storeDir?: string;
}

const INSTALL_COMMANDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '"brew install nats-server"',
  win32: '"scoop install nats-server"',
  linux: '"sudo apt-get install nats-server" (Debian, Ubuntu) or your own package manager',
};
/** What nats-server takes for "any free port". */
const ANY_PORT = -1;

function cannotStart(error: Error): CommandError {
  const chosen = process.env.NATS_SERVER_BIN;
  if (chosen) return new CommandError(`Cannot run NATS_SERVER_BIN (${error.message}). Correct it or unset it.`);
  const install = INSTALL_COMMANDS[process.platform] ?? '"go install github.com/nats-io/nats-server/v2@latest"';
  return new CommandError(`No nats-server is on PATH. Install it with ${install}, or set NATS_SERVER_BIN.`);
}

/** Runs a loopback nats-server with JetStream until `released`. Fails if the server ends before that. */
export async function runNatsServer(
  { natsPort, storeDir }: BrokerFlags,
  ready: (url: string) => void,
  released: Promise<unknown>,
): Promise<void> {
  const store = storeDir ?? mkdtempSync(join(tmpdir(), 'rekindle-dev-'));
  const args = ['--addr', '127.0.0.1', '--port', String(natsPort || ANY_PORT), '--jetstream', '--store_dir', store];
  const server = spawn(process.env.NATS_SERVER_BIN || 'nats-server', args, { stdio: ['ignore', 'ignore', 'pipe'] });
  let lastLine = '';
  let address = '';
  createInterface(server.stderr).on('line', (line) => {
    lastLine = line.replace(/^.*?\[[A-Z]{3}\] /, '');
    address = /client connections on (\S+)/.exec(line)?.[1] ?? address;
    if (line.includes('Server is ready')) ready(`nats://${address}`);
  });
  void released.then(() => server.kill('SIGINT'));
  try {
    await once(server, 'close').catch((error) => Promise.reject(cannotStart(error)));
    if (server.killed) return;
    const fix = address ? 'Start "rekindle dev" again.' : 'If the port is taken, choose another with --nats-port.';
    throw new CommandError(`nats-server ended. It last logged: ${lastLine}\n${fix}`);
  } finally {
    if (storeDir === undefined) rmSync(store, { recursive: true, force: true, maxRetries: 3 });
  }
}
