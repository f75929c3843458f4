import { Body, Controller, Post, Res, UnsupportedMediaTypeException } from '@nestjs/common';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { promise as queueOf } from 'fastq';
import { appendLines, type AppendReport } from '../../ledger/append-lines';
import { Ledger } from '../../ledger/ledger';
import { type Caller, CurrentCaller, Needs } from '../access';
import { sendFailure } from '../failure';
import { SMALL_BYTES } from '../operations/admission';
import { Metrics } from '../operations/metrics';

export const NDJSON = 'application/x-ndjson';

const wrongType = (): Error => new UnsupportedMediaTypeException(`Send JSON Lines, with "Content-Type: ${NDJSON}".`);

export function acceptJsonLines(fastify: FastifyInstance): void {
  fastify.addContentTypeParser([NDJSON, 'application/jsonl'], { parseAs: 'buffer' }, (_request, body, done) =>
    done(null, body),
  );
  // Fastify refuses a body of no type, or lines sent as application/json, before any controller sees it.
  fastify.addHook('onRoute', (route) => {
    if (route.url !== '/events') return;
    route.errorHandler = (error, _request, reply) =>
      void sendFailure(reply, /^FST_ERR_CTP_.*(?:MEDIA_TYPE|JSON_BODY)$/.test(error.code) ? wrongType() : error);
  });
}

/** Parsed events take several times the room of their bytes, so further large bodies wait their turn unparsed. */
const LARGE_BODIES_AT_ONCE = 3;

@Controller('events')
export class EventsController {
  private readonly turns = queueOf((append: () => Promise<AppendReport>) => append(), LARGE_BODIES_AT_ONCE);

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
    if (!Buffer.isBuffer(body)) throw wrongType();
    const append = (): Promise<AppendReport> => appendLines(this.ledger, [body], { sender: caller.name });
    const report = await (body.length > SMALL_BYTES ? this.turns.push(append) : append());
    this.metrics.countEvents(report);
    reply.status(report.refused.length > 0 ? 422 : 200);
    return report;
  }
}
