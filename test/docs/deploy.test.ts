import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (name: string) => readFileSync(new URL(`../../docs/deploy/${name}`, import.meta.url), 'utf8');

test.each(['nats.conf', 'nats-cluster.conf'])('%s acknowledges only what is on disk', (name) => {
  expect(read(name)).toMatch(/^jetstream \{[^}]*^ {2}sync_interval: always$/m);
});

test('Compose starts NATS with that configuration, and every service again after a reboot', () => {
  const compose = read('compose.yaml');
  expect(compose).toMatch(/--config, (\S+),.*"\.\/nats\.conf:\1:ro"/s);
  expect(compose.match(/(?<=restart: ).*/g)).toEqual(Array(3).fill('unless-stopped'));
});
