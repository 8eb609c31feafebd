import { readFileSync } from 'node:fs';
import { type NodeScope, Option, type OptionType, textOf, types } from '@dataflow-host/pipeline';
import { ArrayNotEmpty, Matches, Max, Min } from 'class-validator';
import { optionalText, unlessBlank } from '../values';

function receiver(written: string): string {
  const address = written.trim();
  if (/^(?:[\w.-]+|\[[\da-f:.]+\]):[1-9]\d*$/i.test(address) && URL.canParse(`http://${address}`))
    return address;
  throw new Error(`'${address}' is not host:port, such as 10.0.0.5:20000 or [::1]:20000`);
}

const receiverList = types.listOf(types.scalarType({ kind: 'text' }, receiver));

/** A list, or the one text that an environment variable can give. */
const receivers: OptionType<string[]> = {
  form: receiverList.form,
  read: (yaml, context) =>
    textOf(yaml)?.split(',').filter(Boolean).map(receiver) ?? receiverList.read(yaml, context),
};

class RpcConfiguration {
  @Option(types.text, 'The secret that sender and receiver share.', { required: true })
  @Matches(/^[!-~](?:[ -~]*[!-~])?$/, {
    message: 'The rpcId must be set, in ASCII and with no blank at either end',
  })
  rpcId!: string;
}

export class ReceiverConfiguration extends RpcConfiguration {
  @Option(unlessBlank(types.integer), 'The port to listen on.')
  @Min(1)
  @Max(65_535)
  port = 20_000;

  @Option(optionalText, 'The address to listen on. `0.0.0.0` or `::` lets other machines in.')
  bind = '127.0.0.1';

  @Option(optionalText, 'The certificate chain, in PEM. With it the receiver takes TLS only.')
  certFile?: string;

  @Option(optionalText, "The certificate's private key, in PEM.")
  keyFile?: string;
}

export class SenderConfiguration extends RpcConfiguration {
  @Option(receivers, 'Each as `host:port`, in a list or separated by commas.', { required: true })
  @ArrayNotEmpty()
  receivers!: string[];

  @Option(unlessBlank(types.boolean), 'Connect with TLS. It is on by default if `caFile` is set.')
  tls?: boolean;

  @Option(optionalText, "The authorities to trust, in PEM, in place of the system's.")
  caFile?: string;
}

export function readPem(scope: Pick<NodeScope, 'resolvePath'>, file: string | undefined): Buffer | undefined {
  return file === undefined ? undefined : readFileSync(scope.resolvePath(file));
}
