// Builds dist/. With --fast it leaves out the declarations and removes nothing, so running programs are safe.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { bundle } from './bundle.mjs';
import { declarations } from './declarations.mjs';
import { filesUnder, replaceFile, UNFINISHED } from './files.mjs';
import { root, StepError, script } from './shell.mjs';

await script(async () => {
  const { fast } = parseArgs({ options: { fast: { type: 'boolean', default: false } } }).values;
  const dist = join(root, 'dist');
  const code = await bundle().catch((error) => {
    throw error.errors ? new StepError('The build failed on the errors above; dist is unchanged.') : error;
  });
  const files = fast ? code : new Map([...code, ...declarations()]);
  for (const [path, text] of files) replaceFile(join(dist, path), text);
  if (fast) return;
  for (const path of filesUnder(dist)) {
    if (!files.has(path) && !path.endsWith(UNFINISHED)) rmSync(join(dist, path), { force: true });
  }
});
