import { Injectable } from '@nestjs/common';
import { type ClientLife, Connector } from '../../connector';
import { SftpSession } from './sftp-session';
import { SftpConfiguration } from './sftp.configuration';
import { isSftpError } from './sftp.error';

@Injectable()
export class SftpConnector extends Connector<SftpConfiguration, SftpSession> {
  constructor() {
    super(SftpConfiguration);
  }

  override isOutage(error: unknown): boolean {
    return isSftpError(error, 'SFTP_UNAVAILABLE');
  }

  protected connect(server: SftpConfiguration, life: ClientLife): SftpSession {
    const privateKeyFile = server.privateKeyFile && life.resolvePath(server.privateKeyFile);
    return new SftpSession({ ...server, privateKeyFile }, life);
  }

  protected close(session: SftpSession): void {
    session.close();
  }
}
