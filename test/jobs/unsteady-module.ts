import { existsSync, rmSync } from 'node:fs';
import { GridTask } from 'rekindle';

const fault = process.env.FAULT_FILE;
if (fault && existsSync(fault)) {
  rmSync(fault);
  throw new Error('the database was not up yet');
}

const outage = process.env.OUTAGE_FILE;
if (outage && existsSync(outage)) throw new Error('the database is down');

export class Doubles extends GridTask {
  split(numbers: number[]) {
    return numbers;
  }
  execute(number: number) {
    return number * 2;
  }
}
