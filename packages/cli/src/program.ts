import { Command } from 'commander';
import { duration, flag, gridFlags, nodeFlags, serverFlags, wholeNumber } from './flags.js';

export function createProgram(): Command {
  const program = new Command('rekindle').exitOverride();
  const node = program.command('node <module>').action(async (m, f) => (await import('./commands/node.js')).node(m, f));
  for (const o of [...nodeFlags('Node:'), ...gridFlags('info'), ...serverFlags()]) node.addOption(o);
  const run = program
    .command('run <module> <task>')
    .option('--input <json>')
    .option('--id <id>')
    .option('--detach')
    .action(async (m, t, f) => (await import('./commands/run.js')).run(m, t, f));
  for (const o of [
    flag('--nodes <n>', '', wholeNumber(1)),
    flag('--timeout <t>', '', duration(1)),
    flag('--job-timeout <t>', '', duration(1)),
    flag('--topology-wait <t>', '', duration(0)),
    ...nodeFlags('Node:'),
    ...gridFlags('warn'),
    ...serverFlags(),
  ])
    run.addOption(o);
  return program;
}
