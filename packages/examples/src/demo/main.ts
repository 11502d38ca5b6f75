import { constants } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual, styleText } from 'node:util';
import { root } from '@rekindle/tooling';
import { Command } from 'commander';
import { listFiles, type Totals } from './files.js';
import { runOnGrid, runSerially } from './runs.js';
import { count, Screen } from './screen.js';
import { embeddedStage, natsStage } from './stage.js';

const BAD_INPUT = { exitCode: 2 };
const HOW_TO = 'Name a folder that holds files: npm run demo -- <folder>';

const command = new Command('npm run demo --')
  .description('Hashes files and counts their words on a grid, kills a node mid-run, and checks the answer.')
  .argument('[folder]', 'default: the installed dependencies')
  .option('--nats', 'use a real nats-server, separate node processes and kill -9')
  .parse();

// Exiting is enough: the server and the node processes are killed on exit, and executors end with their node.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}
process.stdout.on('error', () => process.exit(128 + constants.signals.SIGPIPE));

// npm runs scripts in the package's folder, and keeps the user's own in INIT_CWD.
const folder = resolve(process.env.INIT_CWD ?? '.', command.args[0] ?? join(root, 'node_modules'));
const shownFolder = JSON.stringify(folder);
const files = await listFiles(folder).catch(({ code }: NodeJS.ErrnoException) => {
  const problems: Record<string, string> = { ENOENT: 'does not exist', ENOTDIR: 'is not a folder' };
  return command.error(`${shownFolder} ${problems[code ?? ''] ?? `cannot be read (${code})`}. ${HOW_TO}`, BAD_INPUT);
});
if (files.length === 0) command.error(`${shownFolder} holds no files (links are not followed). ${HOW_TO}`, BAD_INPUT);

const screen = new Screen();

function heading(text: string): void {
  screen.say();
  screen.say(styleText('bold', text));
}

function sayTotals(label: string, { files, bytes, words, digest }: Totals): void {
  const totals = [count(files, 'file'), count(bytes, 'byte'), count(words, 'word')].join(', ');
  screen.say(`${styleText('dim', label.padEnd(7))}${totals}, hash ${digest.slice(0, 12) || 'none'}`);
}

heading('Rekindle: kill a node, keep the answer');
screen.say(`${styleText('dim', 'Task')}   hash ${count(files.length, 'file')} and count the words`);
screen.say(`${styleText('dim', 'Folder')} ${shownFolder}`);
const stage = await (command.opts().nats ? natsStage() : embeddedStage());
screen.say(`${styleText('dim', 'Grid')}   ${stage.description}`);

heading('1. Run it on the grid, and kill a node part of the way through');
const { totals, moved, killed } = await runOnGrid(stage, files, screen).finally(() => stage.stop());

heading('2. Run it again in a plain loop, and compare');
const expected = await runSerially(files, screen);
sayTotals('Grid', totals);
sayTotals('Loop', expected);
if (totals.unreadable > 0) screen.say(`Left out: ${count(totals.unreadable, 'path')} that could not be read.`);

screen.say();
if (isDeepStrictEqual(totals, expected)) {
  const verdict = `✓ The answers match: ${count(killed, 'node')} killed, ${count(moved, 'job')} moved, each file counted once.`;
  screen.say(styleText('green', verdict));
  screen.say(styleText('dim', 'The task is packages/examples/src/demo/count-words.ts. More: docs/examples.md'));
} else {
  screen.say(styleText('red', '✗ The answers differ. If files changed meanwhile, try a folder at rest.'));
  process.exitCode = 1;
}
screen.say();
