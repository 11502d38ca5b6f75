import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findOnPath, isExecutable, root, run, StepError } from './shell.mjs';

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
  mkdirSync(dirname(program), { recursive: true });
  const scratch = mkdtempSync(`${program}-`);
  try {
    download(scratch, release);
    const archive = readdirSync(scratch).find((file) => file.endsWith('.deb'));
    run('dpkg', ['-x', String(archive), 'unpacked'], { cwd: scratch });
    const unpacked = ['sbin', 'bin'].map((folder) => join(scratch, 'unpacked/usr', folder, 'nats-server'));
    renameSync(String(unpacked.find(isExecutable)), program);
    return program;
  } catch (error) {
    throw notFound('sudo apt-get install nats-server', ` (${/** @type {Error} */ (error).message})`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** @param {string} command */
function notFound(command, detail = '') {
  return new StepError(`No nats-server was found${detail}. Install it with "${command}", or set NATS_SERVER_BIN.`);
}

/**
 * @param {string} directory
 * @param {string} [release]
 */
function download(directory, release) {
  /** @param {string[]} args */
  const apt = (...args) => run('apt-get', ['-qq', ...args], { cwd: directory, stdio: 'pipe' });
  // Package lists of our own, since only root may refresh the system's.
  mkdirSync(join(directory, 'lists/partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${directory}/lists`, `Dir::Cache=${directory}`, 'Acquire::Languages=none'];
  if (release) {
    const mirrors = apt('indextargets', '--no-release-info', '--format', '$(REPO_URI)').split('\n');
    const mirror = mirrors.find((uri) => uri.endsWith('/debian/'));
    const source = `deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror} ${release} main\n`;
    writeFileSync(join(directory, 'sources.list'), source);
    settings.push(`Dir::Etc::SourceList=${directory}/sources.list`, 'Dir::Etc::SourceParts=-');
  } else if (succeeds(() => apt('download', 'nats-server'))) {
    return;
  }
  const options = settings.flatMap((setting) => ['-o', setting]);
  // An unrelated source may fail to refresh; the download tells whether that matters.
  succeeds(() => apt(...options, 'update'));
  apt(...options, 'download', 'nats-server');
}

/** @param {() => unknown} step */
function succeeds(step) {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
