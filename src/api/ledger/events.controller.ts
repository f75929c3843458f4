import { Body, Controller, Post, Res, UnsupportedMediaTypeException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { appendLines, type AppendReport } from '../../ledger/append-lines';
import { Ledger } from '../../ledger/ledger';
import { type Caller, CurrentCaller, Needs } from '../access';
import { Metrics } from '../operations/metrics';

export const NDJSON = 'application/x-ndjson';

@Controller('events')
export class EventsController {
  constructor(
    private readonly ledger: Ledger,
    private readonly metrics: Metrics,
  ) {}

  @Needs('write')
  @Post()
  async append(
    @Body() body: unknown,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<AppendReport> {
    if (!Buffer.isBuffer(body))
      throw new UnsupportedMediaTypeException(`Send JSON Lines, with "Content-Type: ${NDJSON}".`);
    const report = await appendLines(this.ledger, [body], { sender: caller.name });
    this.metrics.countEvents(report);
    reply.status(report.refused.length > 0 ? 422 : 200);
    return report;
  }
}
