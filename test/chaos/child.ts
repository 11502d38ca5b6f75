import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const LINES_KEPT = 20;

const running = new Set<ChildProcess>();
// Executors end by themselves when their node does.
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

/** A Node process that does not outlive the soak. One that ends unasked ends the soak with an error. */
export class Child {
  /** Resolves once it has printed the awaited line. */
  readonly ready: Promise<void>;
  readonly #process: ChildProcess;
  readonly #exited: Promise<void>;
  #mayEnd: 'no' | 'cleanly' | 'anyhow' = 'no';

  constructor(name: string, args: string[], readyLine: RegExp) {
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
    const lines: string[] = [];
    this.#process = child;
    running.add(child);
    this.ready = new Promise((resolve) => {
      createInterface(child.stderr).on('line', (line) => {
        if (lines.push(line) > LINES_KEPT) lines.shift();
        if (readyLine.test(line)) resolve();
      });
    });
    this.#exited = once(child, 'close').then(([code, signal]) => {
      running.delete(child);
      if (this.#mayEnd === 'anyhow' || (this.#mayEnd === 'cleanly' && code === 0)) return;
      throw new Error(`${name} ended with ${signal ?? `code ${code}`}. Its last lines:\n${lines.join('\n')}`);
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  end(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.#mayEnd = signal === 'SIGKILL' ? 'anyhow' : 'cleanly';
    this.signal(signal);
    return this.#exited;
  }

  /** A node's executors, and its coordinator if it has one. */
  workerPids(): number[] {
    return execFileSync('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes('rekindle executor'))
      .map((line) => line.trim().split(/\s+/, 2).map(Number))
      .flatMap(([pid, parent]) => (pid && parent === this.#process.pid ? [pid] : []));
  }
}
