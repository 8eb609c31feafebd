// Everything that reaches below amqplib's public API is in this file.
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { TLSSocket } from 'node:tls';
import type { ChannelModel } from 'amqplib';

interface Internals {
  readonly stream: Socket;
  readonly channels: readonly ({ readonly buffer: Readable } | null)[];
  readonly freeChannels: { set(channel: number): void; clear(channel: number): void };
  releaseChannel(channel: number): void;
}

const internalsOf = (model: ChannelModel) => model.connection as unknown as Internals;

export function prepare(model: ChannelModel): void {
  const connection = internalsOf(model);
  coalesceWrites(connection.stream);
  delayChannelReuse(connection);
  // amqplib only ends the socket, which would go on sending what has been given up on.
  model.on('error', () => discardUnsent(connection.stream));
  model.on('close', () => connection.stream.destroy());
}

/** Ends the connection at once, with the events of a network failure. */
export function sever(model: ChannelModel, reason: Error): void {
  internalsOf(model).stream.emit('error', reason);
}

/** amqplib writes each frame by itself; this makes one system call of all that a tick writes. */
function coalesceWrites(socket: Socket): void {
  const write = socket.write.bind(socket) as (chunk: Buffer) => boolean;
  const uncork = () => socket.uncork();
  socket.write = (chunk: Buffer) => {
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(uncork);
    }
    return write(chunk);
  };
}

/** A new channel that took a closed one's number could overtake its last frames, and never be opened. */
function delayChannelReuse(connection: Internals): void {
  const release = connection.releaseChannel.bind(connection);
  connection.releaseChannel = (channel) => {
    connection.channels[channel]?.buffer.once('end', () => connection.freeChannels.clear(channel));
    release(channel);
    connection.freeChannels.set(channel);
  };
}

function discardUnsent(socket: Socket): void {
  if (socket instanceof TLSSocket || socket.destroyed || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
