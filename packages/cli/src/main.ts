import { CommanderError } from 'commander';
import { EXIT, exit } from './exit.js';
import { createProgram } from './program.js';

// Compose and Kubernetes pass an unset variable as an empty one.
for (const [name, value] of Object.entries(process.env)) {
  if (name.startsWith('REKINDLE_') && value === '') delete process.env[name];
  // Kubernetes sets these to a URL wherever a Service is named rekindle-dashboard or rekindle-http.
  if (/^REKINDLE_(DASHBOARD|HTTP)_PORT$/.test(name) && value?.startsWith('tcp://')) delete process.env[name];
}

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  else process.exitCode = (await import('./failure.js')).reportFailure(error);
}
await exit();
