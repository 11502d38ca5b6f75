import { dirname } from 'node:path';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Each takes most of a minute or more. Started late, it would run on alone. */
const LONGEST = /\/(slow-links|long-spin|install|operator|simulator)\.test\.ts$/;

/**
 * The files of some folders mostly wait, and those of others mostly start processes. Each folder's files are
 * spread over the whole run, so that the cores are neither idle nor swamped.
 */
export class EvenLoad extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const paths = files.map(({ moduleId }) => moduleId).sort();
    function position({ moduleId, project }: TestSpecification): number {
      if (LONGEST.test(moduleId)) return 0;
      // A worker is used again only while files of its project follow each other.
      if (project.name === 'unit') return 1;
      const folder = paths.filter((path) => dirname(path) === dirname(moduleId));
      return (folder.indexOf(moduleId) + 1) / (folder.length + 1);
    }
    return files.toSorted((a, b) => position(a) - position(b) || a.moduleId.localeCompare(b.moduleId));
  }
}
