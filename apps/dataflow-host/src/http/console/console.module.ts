import { Module } from '@nestjs/common';
import { ConsoleController } from './console.controller';

/** The console. It expects `DataflowApiModule` under the same prefix. */
@Module({ controllers: [ConsoleController] })
export class DataflowConsoleModule {}
