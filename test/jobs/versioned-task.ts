import { GridTask, GridTaskName, GridTaskVersion, type JobContext } from 'rekindle';
import { gate, mark } from '../support/trail.js';

export function reportTask(version?: string) {
  @GridTaskName('report')
  class Report extends GridTask {
    split(trail: string) {
      return [trail];
    }
    async execute(trail: string, job: JobContext) {
      mark(trail, job);
      await gate(trail);
      return job.node.name;
    }
  }
  return version === undefined ? Report : GridTaskVersion(version)(Report);
}

/** What a node serves. */
export const Deployed = reportTask(process.env.REPORT_VERSION);
