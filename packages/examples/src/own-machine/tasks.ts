import { GridTask, GridTaskName } from 'rekindle';

const RANGE = 50_000;

function isPrime(n: number): boolean {
  for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return false;
  return n > 1;
}

@GridTaskName('count-primes')
export class CountPrimes extends GridTask {
  *split(below: number) {
    for (let from = 0; from < below; from += RANGE) yield { from, to: Math.min(below, from + RANGE) };
  }

  execute({ from, to }: { from: number; to: number }) {
    let primes = 0;
    for (let n = from; n < to; n++) if (isPrime(n)) primes++;
    return primes;
  }

  reduce(counts: number[]) {
    return counts.reduce((sum, primes) => sum + primes, 0);
  }
}
