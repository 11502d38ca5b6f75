import { startNode } from 'rekindle';
import type { Command } from './commands.js';
import type { Client } from './contestants/contestant.js';
import { CONTESTANTS } from './contestants/index.js';
import { RACES } from './races/index.js';
import { compute } from './work.js';

/* Every origin and worker has a process of its own, so that none pays for another's garbage or compiled code. */

let client: Client;

async function obey(command: Command): Promise<unknown> {
  switch (command.type) {
    case 'serve':
      return void (await (await CONTESTANTS[command.contestant]()).serve?.(command.brokers, command.worker));
    case 'connect': {
      const contestant = await CONTESTANTS[command.contestant]();
      client = await contestant.connect(command.brokers);
      return contestant.settings;
    }
    case 'race':
      return RACES[command.race]?.rows[command.row]?.measure(client);
    case 'scenario':
      return (await import('./scenarios/index.js')).SCENARIOS[command.scenario]?.(command.stage);
    case 'nodes':
      return void (await Promise.all(Array.from({ length: command.count }, () => startNode(command.options))));
    case 'compute':
      return compute(command.rounds);
  }
}

process.on('message', async (command: Command) => process.send?.({ answer: await obey(command) }));
process.on('disconnect', () => process.exit());
process.send?.('listening');
