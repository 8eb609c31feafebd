import { Option, types } from '@dataflow-host/pipeline';
import { IsNotEmpty, Max, Min } from 'class-validator';
import { optionalText, unlessBlank } from '../../values';
import { type HostKey, hostKeys } from './host-keys';

export class SftpConfiguration {
  @Option(types.text, "The server's name or address.", { required: true })
  @IsNotEmpty()
  host!: string;

  @Option(unlessBlank(types.integer), "The server's port.")
  @Min(1)
  @Max(65_535)
  port = 22;

  @Option(types.text, 'Who logs in.', { required: true })
  @IsNotEmpty()
  username!: string;

  @Option(optionalText, 'The password.')
  password?: string;

  @Option(optionalText, 'The text of a private key, in OpenSSH or PEM form. It wins over the password.')
  privateKey?: string;

  @Option(optionalText, 'A file with the private key, read at each login.')
  privateKeyFile?: string;

  @Option(optionalText, 'The passphrase of the private key.')
  privateKeyPassphrase?: string;

  @Option(unlessBlank(hostKeys), "The server's public keys or their SHA-256 fingerprints, one a line.")
  hostKey?: HostKey[];

  @Option(unlessBlank(hostKeys), "OctoMesh's name for `hostKey`.")
  hostKeyFingerprint?: HostKey[];

  @Option(
    unlessBlank(types.boolean),
    'Also offer SHA-1 key exchanges, CBC ciphers and DSA keys, for an old server.',
  )
  legacyAlgorithms = false;

  @Option(unlessBlank(types.double), 'How long the server may stay silent before the connection is given up.')
  @Min(0.1)
  @Max(3600)
  timeoutSeconds = 30;

  @Option(optionalText, "For FromSftp: replaces the trigger's `remoteDirectory`.")
  directory?: string;

  @Option(optionalText, "For FromSftp: replaces the trigger's `archiveDirectory`.")
  archiveDirectory?: string;
}
