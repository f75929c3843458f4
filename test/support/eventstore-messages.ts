import { Code } from '@eventstore/db-client/generated/code_pb';
import {
  AllStreamPosition,
  MaximumAppendSizeExceeded,
  StreamIdentifier,
  UUID,
  WrongExpectedVersion,
} from '@eventstore/db-client/generated/shared_pb';
import { Status } from '@eventstore/db-client/generated/status_pb';
import { BatchAppendReq, BatchAppendResp, ReadReq, ReadResp } from '@eventstore/db-client/generated/streams_pb';
import { Any } from 'google-protobuf/google/protobuf/any_pb';
import { Empty } from 'google-protobuf/google/protobuf/empty_pb';
import { type AppendResult, MAX_APPEND_BYTES, type ProposedEvent, type StoredEvent } from './eventstore-database';

export const nameOf = (identifier?: StreamIdentifier) => Buffer.from(identifier!.getStreamName_asU8()).toString();

export const identifierOf = (name: string) => new StreamIdentifier().setStreamName(Uint8Array.from(Buffer.from(name)));

export const proposedEvent = (message: BatchAppendReq.ProposedMessage): ProposedEvent => ({
  id: message.getId()!.getString(),
  type: message.getMetadataMap().get('type')!,
  contentType: message.getMetadataMap().get('content-type')!,
  data: message.getData_asU8(),
  metadata: message.getCustomMetadata_asU8(),
});

export function eventResponse(event: StoredEvent): ReadResp {
  const position = String(event.position);
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(event.id))
    .setStreamIdentifier(identifierOf(event.stream))
    .setStreamRevision(String(event.revision))
    .setCommitPosition(position)
    .setPreparePosition(position)
    .setCustomMetadata(new Uint8Array(event.metadata))
    .setData(new Uint8Array(event.data));
  recorded.getMetadataMap().set('type', event.type).set('content-type', event.contentType).set('created', '0');
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(position));
}

export const checkpointResponse = ({ position }: StoredEvent) =>
  new ReadResp().setCheckpoint(
    new ReadResp.Checkpoint().setCommitPosition(String(position)).setPreparePosition(String(position)),
  );

export function matches(filter: ReadReq.Options.FilterOptions | undefined, event: StoredEvent): boolean {
  if (!filter) return true;
  const expression = filter.getEventType() ?? filter.getStreamIdentifier()!;
  const text = filter.hasEventType() ? event.type : event.stream;
  if (expression.getRegex()) return new RegExp(expression.getRegex()).test(text);
  return expression.getPrefixList().some((prefix) => text.startsWith(prefix));
}

function failure(code: Code, name: string, message: { serializeBinary(): Uint8Array }): Status {
  const details = new Any();
  details.pack(message.serializeBinary(), `event_store.client.${name}`);
  return new Status().setCode(code).setDetails(details);
}

export function appendResponse(result: AppendResult, expected: number): BatchAppendResp {
  const response = new BatchAppendResp();
  if (result.kind === 'success') {
    const position = String(result.last.position);
    return response.setSuccess(
      new BatchAppendResp.Success()
        .setCurrentRevision(String(result.last.revision))
        .setPosition(new AllStreamPosition().setCommitPosition(position).setPreparePosition(position)),
    );
  }
  if (result.kind === 'tooLarge') {
    const details = new MaximumAppendSizeExceeded().setMaxappendsize(MAX_APPEND_BYTES);
    return response.setError(failure(Code.INVALID_ARGUMENT, 'MaximumAppendSizeExceeded', details));
  }
  const details = new WrongExpectedVersion();
  if (result.current < 0) details.setCurrentNoStream(new Empty());
  else details.setCurrentStreamRevision(String(result.current));
  if (expected < 0) details.setExpectedNoStream(new Empty());
  else details.setExpectedStreamPosition(String(expected));
  return response.setError(failure(Code.ALREADY_EXISTS, 'WrongExpectedVersion', details));
}
