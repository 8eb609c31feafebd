import { Injectable } from '@nestjs/common';
import { type ClientLife, Connector } from '../connector';
import { PostgresDatabase } from './postgres-database';
import { PostgresConfiguration } from './postgres.configuration';

const SLOW_AFTER_MS = 15_000;

@Injectable()
export class PostgresConnector extends Connector<PostgresConfiguration, PostgresDatabase> {
  constructor() {
    super(PostgresConfiguration, SLOW_AFTER_MS);
  }

  protected connect(configuration: PostgresConfiguration, life: ClientLife): Promise<PostgresDatabase> {
    return PostgresDatabase.open(configuration, life);
  }

  protected close(database: PostgresDatabase): Promise<void> {
    return database.close();
  }
}
