import { Module } from '@nestjs/common';
import { FromDirectoryNode } from './from-directory.node';
import { ImportFromCsvNode } from './import-from-csv.node';
import { FromSftpNode } from './sftp/from-sftp.node';
import { SftpDeleteNode } from './sftp/sftp-delete.node';
import { SftpDownloadNode } from './sftp/sftp-download.node';
import { SftpListNode } from './sftp/sftp-list.node';
import { SftpConnector } from './sftp/sftp.connector';
import { SftpUploadNode } from './sftp/sftp-upload.node';

@Module({
  providers: [
    FromDirectoryNode,
    FromSftpNode,
    ImportFromCsvNode,
    SftpUploadNode,
    SftpListNode,
    SftpDownloadNode,
    SftpDeleteNode,
    SftpConnector,
  ],
})
export class FileNodesModule {}
