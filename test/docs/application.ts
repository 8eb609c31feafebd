import 'reflect-metadata';
import { Logger } from '@nestjs/common';
import { createApplication } from '../../apps/dataflow-host/src/cli/application';

Logger.overrideLogger(false);

/** All nodes and the loader. */
export const application = createApplication();
