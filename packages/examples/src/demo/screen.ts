import { styleText } from 'node:util';

const BAR_WIDTH = 30;
const REDRAW_INTERVAL = 50;
const PIPE_STEPS = 4;
const { stdout } = process;

export const count = (amount: number, noun: string) =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

export function bar(share: number): string {
  const filled = Math.round(share * BAR_WIDTH);
  return styleText('cyan', '█'.repeat(filled)) + styleText('dim', '░'.repeat(BAR_WIDTH - filled));
}

/** Lines that stay, above a progress display. A terminal redraws that in place; a pipe gets a line for each quarter. */
export class Screen {
  #live: string[] = [];
  #drawn = 0;
  #drawnAt = 0;
  #step = 0;

  say(line = ''): void {
    this.#draw(`${line && `  ${line}`}\n`);
  }

  progress(done: number, total: number, noun: string, details: string[] = []): void {
    const headline = `${bar(done / total)} ${done.toLocaleString('en')} of ${count(total, noun)}`;
    if (stdout.isTTY) {
      this.#live = ['', headline, ...details];
      if (performance.now() - this.#drawnAt >= REDRAW_INTERVAL) this.#draw();
      return;
    }
    const step = Math.floor((PIPE_STEPS * done) / total);
    if (step > this.#step) this.say(headline);
    this.#step = step;
  }

  endProgress(): void {
    this.#live = [];
    this.#step = 0;
    this.#draw();
  }

  #draw(lasting = ''): void {
    const erase = this.#drawn > 0 ? `\x1b[${this.#drawn}F\x1b[J` : '';
    // Wrapping is off for live lines, or a narrow terminal would make them more than are erased.
    stdout.write(erase + lasting + this.#live.map((line) => `\x1b[?7l  ${line}\x1b[?7h\n`).join(''));
    this.#drawn = this.#live.length;
    this.#drawnAt = performance.now();
  }
}
