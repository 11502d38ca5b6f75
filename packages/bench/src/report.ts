import Table from 'cli-table3';

/** A bound on one figure, or on its ratio to another, or with `by: 'difference'` on what it exceeds the other by. */
export interface Target {
  readonly of: string;
  readonly against?: string;
  readonly by?: 'difference';
  readonly atLeast?: number;
  readonly atMost?: number;
}

export interface Result {
  readonly title: string;
  readonly unit: string;
  readonly figures: Readonly<Record<string, number>>;
  readonly targets: readonly Target[];
}

export const baselineOf = (name: string): string => `${name}, baseline`;

/** Each figure that has one from a baseline may be a tenth worse than that. Only rates are better when larger. */
function baselineTargets({ unit, figures }: Result): Target[] {
  const bound = unit.endsWith('/s') ? { atLeast: 0.9 } : { atMost: 1.1 };
  return Object.keys(figures).flatMap((of) =>
    baselineOf(of) in figures ? { of, against: baselineOf(of), ...bound } : [],
  );
}

const BAR_WIDTH = 44;
const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export function chart({ title, unit, figures }: Result): string {
  const entries = Object.entries(figures);
  const largest = Math.max(...Object.values(figures));
  const width = Math.max(...entries.map(([name]) => name.length));
  const bars = entries.map(([name, figure]) => {
    const bar = '█'.repeat(Math.round((figure / largest) * BAR_WIDTH)) || '▏';
    return `  ${name.padEnd(width)}  ${bar} ${digits.format(figure)}`;
  });
  return [`${title} (${unit})`, ...bars, ''].join('\n');
}

function judge({ unit, figures }: Result, { of, against, by, atLeast, atMost }: Target) {
  const own = figures[of] as number;
  const other = against === undefined ? undefined : (figures[against] as number);
  const figure = other === undefined ? own : by ? own - other : own / other;
  const suffix = other === undefined || by ? ` ${unit}` : '×';
  const bound = atLeast ?? atMost;
  return {
    comparison: against === undefined ? of : `${of} ${by ? '−' : '/'} ${against}`,
    measured: `${digits.format(figure)}${suffix}`,
    target: bound === undefined ? '' : `${atLeast === undefined ? '≤' : '≥'} ${bound}${suffix}`,
    met: bound === undefined ? undefined : figure >= (atLeast ?? figure) && figure <= (atMost ?? figure),
  };
}

export function table(results: readonly Result[]): string {
  const rows = new Table({
    head: ['Workload', 'Figure', 'Measured', 'Target', 'Met'],
    style: { head: [], border: [], compact: true },
  });
  for (const result of results) {
    const targets = [...result.targets, ...baselineTargets(result)].filter(({ of, against = of }) =>
      [of, against].every((name) => name in result.figures),
    );
    for (const { comparison, measured, target, met } of targets.map((each) => judge(result, each))) {
      rows.push([result.title, comparison, measured, target, met === undefined ? '' : met ? 'yes' : 'NO']);
    }
  }
  return rows.toString();
}
