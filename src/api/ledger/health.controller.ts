import { Controller, Get } from '@nestjs/common';
import { Open } from '../access';

@Controller()
export class HealthController {
  @Open()
  @Get('health')
  health(): { status: string } {
    return { status: 'ok' };
  }
}
