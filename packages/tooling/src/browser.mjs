import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpackPackage } from './debian.mjs';
import { findOnPath, isExecutable, root, StepError } from './shell.mjs';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const APPLICATIONS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];
const BROWSER = 'usr/lib/chromium/chromium';

/** Runs the browser with the libraries and fonts that were unpacked beside it. */
const LAUNCHER = `#!/bin/sh
here=$(dirname "$0")
for folder in "$here"/usr/lib/*-linux-*/ "$here"/usr/lib/*-linux-*/*/ "$here"/lib/*-linux-*/; do
  LD_LIBRARY_PATH="$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$here/fonts.conf"
exec "$here/${BROWSER}" "$@"
`;
const FONTS = `<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`;

/** The path of a Chromium: `CHROMIUM_BIN`, one that is installed, or Debian's package unpacked into `.cache`. */
export function findChromium() {
  const chosen = process.env.CHROMIUM_BIN;
  if (!chosen) return PROGRAMS.map(findOnPath).find(Boolean) ?? APPLICATIONS.find(isExecutable) ?? unpackChromium();
  if (isExecutable(chosen)) return chosen;
  throw new StepError(`CHROMIUM_BIN is ${chosen}, which is not an executable file. Correct it or unset it.`);
}

function unpackChromium() {
  const folder = join(root, '.cache/chromium');
  const launcher = join(folder, 'chromium');
  if (isExecutable(launcher)) return launcher;
  try {
    if (!findOnPath('apt-get')) throw new Error('there is no apt-get to fetch one with');
    console.error('Fetching Chromium…');
    unpackPackage(folder, { name: 'chromium', withDependencies: true }, (tree) => {
      if (!isExecutable(join(tree, BROWSER))) throw new Error("this system's package holds no browser");
      writeFileSync(join(tree, 'fonts.conf'), FONTS);
      writeFileSync(join(tree, 'chromium'), LAUNCHER, { mode: 0o755 });
      rmSync(folder, { recursive: true, force: true });
      renameSync(tree, folder);
    });
    return launcher;
  } catch (error) {
    const reason = /** @type {Error} */ (error).message;
    throw new StepError(
      `The dashboard's tests need a browser, and ${reason}. Install Chromium or Chrome, or set CHROMIUM_BIN.`,
    );
  }
}
