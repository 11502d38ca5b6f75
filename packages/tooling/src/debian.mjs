import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { run } from './shell.mjs';

/**
 * Unpacks Debian packages without root, and gives `keep` their tree, from which it moves what it needs to `target`.
 * @param {string} target
 * @param {{ name: string, release?: string, withDependencies?: boolean }} wanted `release` is one such as `trixie`,
 *   by default this system's. The dependencies are those that this system lacks.
 * @param {(tree: string) => void} keep
 */
export function unpackPackage(target, wanted, keep) {
  mkdirSync(dirname(target), { recursive: true });
  const scratch = mkdtempSync(`${target}-`);
  try {
    download(scratch, wanted);
    for (const archive of readdirSync(scratch).filter((file) => file.endsWith('.deb'))) {
      run('dpkg', ['-x', archive, 'unpacked'], { cwd: scratch });
    }
    keep(join(scratch, 'unpacked'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * @param {string} directory
 * @param {Parameters<typeof unpackPackage>[1]} wanted
 */
function download(directory, { name, release, withDependencies }) {
  /** @param {string[]} args */
  const apt = (...args) => run('apt-get', ['-qq', ...args], { cwd: directory, stdio: 'pipe' });
  /** @param {string[]} options */
  function fetch(...options) {
    const plan = withDependencies ? apt(...options, 'install', '--simulate', '--no-install-recommends', name) : '';
    const missing = Array.from(plan.matchAll(/^Inst (\S+)/gm), ([, other = '']) => other);
    apt(...options, 'download', ...new Set([name, ...missing]));
  }
  // Package lists of our own, since only root may refresh the system's.
  mkdirSync(join(directory, 'lists/partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${directory}/lists`, `Dir::Cache=${directory}`, 'Acquire::Languages=none'];
  if (release) {
    const mirrors = apt('indextargets', '--no-release-info', '--format', '$(REPO_URI)').split('\n');
    const mirror = mirrors.find((uri) => uri.endsWith('/debian/'));
    const source = `deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror} ${release} main\n`;
    writeFileSync(join(directory, 'sources.list'), source);
    settings.push(`Dir::Etc::SourceList=${directory}/sources.list`, 'Dir::Etc::SourceParts=-');
  } else if (succeeds(fetch)) {
    return;
  }
  const options = settings.flatMap((setting) => ['-o', setting]);
  // An unrelated source may fail to refresh; the download tells whether that matters.
  succeeds(() => apt(...options, 'update'));
  fetch(...options);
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
