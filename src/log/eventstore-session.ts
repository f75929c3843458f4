import type { Duplex } from 'node:stream';
import { EventStoreDBClient } from '@eventstore/db-client';

const GRPC_CANCELLED = 1;

/** One client and the calls that run on it. Once retired, it closes when the last of them ends. */
export class EventStoreSession {
  private readonly client: EventStoreDBClient;
  private readonly channels = new Set<{ close(): void }>();
  private running = 0;
  private retired = false;

  constructor(connectionString: string) {
    this.client = EventStoreDBClient.connectionString(connectionString);
    // The client neither closes its channel nor shows its streams, and this is the one place where both pass.
    const createStream = this.client['GRPCStreamCreator'];
    this.client['GRPCStreamCreator'] = (service, call, open, cache) =>
      createStream(
        service,
        call,
        async (grpcClient) => {
          this.channels.add(grpcClient.getChannel());
          const stream = await open(grpcClient);
          if (call === 'appendToStream') containFailures(stream as Duplex);
          return stream;
        },
        cache,
      );
  }

  async run<T>(call: (client: EventStoreDBClient) => Promise<T>): Promise<T> {
    this.running++;
    try {
      return await call(this.client);
    } finally {
      this.running--;
      if (this.retired) this.retire();
    }
  }

  retire(): void {
    this.retired = true;
    if (this.running > 0) return;
    // It cancels every stream at once. Its promise may never settle, if one of them holds unread events.
    void this.client.dispose();
    for (const channel of this.channels) channel.close();
    this.channels.clear();
  }
}

/**
 * Version 6 of the client keeps one table of pending appends for the whole process, and empties it when any
 * BatchAppend stream fails. Left alone, a dropped connection can end the process with an uncaught error.
 */
function containFailures(stream: Duplex): void {
  const [onReply] = stream.listeners('data');
  const [onError] = stream.listeners('error');
  stream.removeAllListeners('data').removeAllListeners('error');
  stream.on('data', (reply) => {
    try {
      onReply!(reply);
    } catch {
      // The reply to an append that another stream's failure rejected. That append is being sent again.
    }
  });
  stream.on('error', (error: Error & { code?: number; details?: string }) => {
    const closedByUs = error.code === GRPC_CANCELLED && error.details === 'Cancelled on client';
    if (!closedByUs) onError!(error);
  });
  // Told to wait, the client queues its writes, and a failure then rejects them where nothing can catch it.
  const write = stream.write.bind(stream);
  stream.write = (request: unknown): boolean => {
    write(request);
    return true;
  };
}
