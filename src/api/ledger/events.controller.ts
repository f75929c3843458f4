import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Body, Controller, Headers, Post, Res, UnsupportedMediaTypeException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { LedgerError, messageOf } from '../../../events/errors';
import { LIMITS, MEBIBYTE } from '../../../events/limits';
import { appendLines, type AppendReport } from '../../ledger/append-lines';
import { Ledger } from '../../ledger/ledger';
import { type Caller, CurrentCaller, Needs } from '../access';
import { REQUEST_TOO_LARGE } from '../failure';

export const NDJSON = 'application/x-ndjson';

@Controller('events')
export class EventsController {
  constructor(private readonly ledger: Ledger) {}

  @Needs('write')
  @Post()
  async append(
    @Body() body: unknown,
    @Headers('content-encoding') encoding: string | undefined,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<AppendReport> {
    if (!Buffer.isBuffer(body))
      throw new UnsupportedMediaTypeException(`Send JSON Lines, with "Content-Type: ${NDJSON}".`);
    const report = await appendLines(this.ledger, [await decoded(body, encoding)], { sender: caller.name });
    reply.status(report.refused.length > 0 ? 422 : 200);
    return report;
  }
}

async function decoded(body: Buffer, encoding = 'identity'): Promise<Buffer> {
  if (encoding === 'identity') return body;
  if (encoding !== 'gzip') throw new UnsupportedMediaTypeException('The only Content-Encoding accepted is gzip.');
  try {
    return await promisify(gunzip)(body, { maxOutputLength: LIMITS.requestBytes, chunkSize: MEBIBYTE / 4 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE')
      throw new LedgerError('too_large', REQUEST_TOO_LARGE);
    throw new LedgerError('malformed', `The body is not whole gzip data: ${messageOf(error)}.`);
  }
}
