import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { unpackPackage } from './debian.mjs';
import { findOnPath, isExecutable, root, StepError } from './shell.mjs';

/** @type {Partial<Record<NodeJS.Platform, string>>} */
const INSTALL_COMMANDS = { darwin: 'brew install nats-server', win32: 'scoop install nats-server' };

/** The path of a nats-server: `NATS_SERVER_BIN`, one on PATH, or the system's package unpacked into `.cache`. */
export function findNatsServer() {
  const chosen = process.env.NATS_SERVER_BIN;
  if (!chosen) return findOnPath('nats-server') ?? unpackNatsServer();
  if (isExecutable(chosen)) return chosen;
  throw new StepError(`NATS_SERVER_BIN is ${chosen}, which is not an executable file. Correct it or unset it.`);
}

/**
 * Unpacks the nats-server package without root, once, and gives the program's path.
 * @param {string} [release] A Debian release such as `trixie`. Default: this system's.
 */
export function unpackNatsServer(release) {
  const program = join(root, '.cache', `nats-${release ?? 'system'}`, 'nats-server');
  if (isExecutable(program)) return program;
  if (!findOnPath('apt-get')) {
    throw notFound(INSTALL_COMMANDS[process.platform] ?? 'go install github.com/nats-io/nats-server/v2@latest');
  }
  try {
    unpackPackage(program, { name: 'nats-server', release }, (tree) => {
      const places = ['sbin', 'bin'].map((folder) => join(tree, 'usr', folder, 'nats-server'));
      renameSync(String(places.find(isExecutable)), program);
    });
    return program;
  } catch (error) {
    throw notFound('sudo apt-get install nats-server', ` (${/** @type {Error} */ (error).message})`);
  }
}

/** @param {string} command */
function notFound(command, detail = '') {
  return new StepError(`No nats-server was found${detail}. Install it with "${command}", or set NATS_SERVER_BIN.`);
}
