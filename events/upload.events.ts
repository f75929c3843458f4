import { defineEvent } from './definition';
import { BaseEvent, ListOf, Name, OneOf, StreamId } from './fields';
import { HashedFile } from './run.events';

class UploadBase extends BaseEvent {
  @Name('The hash of what was uploaded.') sha256!: string;
  @Name('OWNER/NAME on the Hugging Face Hub.') repo!: string;
  @OneOf('The kind of repository.', ['model', 'dataset']) repoType!: 'model' | 'dataset';
  @Name('The commit that holds the files.') commit!: string;
  @ListOf('The files, by their paths in the repository.', HashedFile) files!: HashedFile[];
}

export class CheckpointUploaded extends UploadBase {
  declare type: 'checkpoint.uploaded';
  @StreamId('The training run.') run!: string;
}

export class MixUploaded extends UploadBase {
  declare type: 'mix.uploaded';
  @StreamId('The study.') study!: string;
}

const key = (event: UploadBase): string[] => [event.sha256, event.repo, event.commit];

export const uploadEvents = {
  'checkpoint.uploaded': defineEvent(CheckpointUploaded, 'run', { key }),
  'mix.uploaded': defineEvent(MixUploaded, 'study', { key }),
};
