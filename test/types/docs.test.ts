import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CLEAN, compile, ROOT, scratchFolder, writeFiles } from './compiler.js';
import { anchorsIn, examplesIn, relativeLinksIn } from './markdown.js';

const manual = readdirSync(join(ROOT, 'docs'))
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`);
const pages = ['README.md', 'CHANGELOG.md', ...manual];

test('every TypeScript block in the docs is a module that compiles', async () => {
  const folder = scratchFolder();
  const files = pages.flatMap((page) => examplesIn(page).map(([file, code]) => [join(page, file), code] as const));
  const paths = files.map(([path]) => path);
  expect(
    paths.filter((path, at) => paths.indexOf(path) !== at),
    'blocks of one page that name the same file',
  ).toEqual([]);
  writeFiles(folder, files);
  expect(await compile(folder, paths)).toEqual(CLEAN);
});

test.each(pages)('every relative link in %s leads to a file, and to a heading if it names one', (page) => {
  const broken = relativeLinksIn(page).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && target.endsWith('.md') && !anchorsIn(target).includes(anchor);
  });
  expect(broken).toEqual([]);
});

test('the README links to every page of the manual', () => {
  expect(relativeLinksIn('README.md')).toEqual(expect.arrayContaining(manual));
});
