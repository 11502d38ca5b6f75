import { GridTask, GridTaskName, GridTaskSpis, type JobContext } from 'rekindle';
import { doubleOnSecondTry } from './helper.js';

@GridTaskName('stays')
@GridTaskSpis({ failoverSpi: 'never' })
export class Stays extends GridTask {
  split(x: number) {
    return [x];
  }
  execute(x: number, job: JobContext) {
    return doubleOnSecondTry(x, job);
  }
}

@GridTaskName('moves')
@GridTaskSpis({ failoverSpi: 'always' })
export class Moves extends Stays {}

export class Called extends Moves {}
GridTaskName('called')(GridTaskSpis({ failoverSpi: 'never' })(Called));
