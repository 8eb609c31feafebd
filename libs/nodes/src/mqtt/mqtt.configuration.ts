import { Option, types } from '@dataflow-host/pipeline';
import { optionalText, unlessBlank } from '../values';

// The message leaves the text out, since it may hold the password.
const brokerUrl = types.scalarType({ kind: 'text' }, (written) => {
  if (/^(?:mqtts?|wss?):\/\/[^/]/.test(written) && URL.canParse(written)) return written;
  throw new Error('expected mqtt://host:port, or a URL that begins with mqtts://, ws:// or wss://');
});

export class MqttConfiguration {
  @Option(
    brokerUrl,
    'The broker, as `mqtt://host:1883`. `mqtts://` is TLS; `ws://` and `wss://` are WebSockets.',
    {
      required: true,
    },
  )
  url!: string;

  @Option(optionalText, 'Who logs in.')
  username?: string;

  @Option(optionalText, 'The password as it is.')
  password?: string;

  @Option(
    unlessBlank(types.choice(['5', '3.1.1'])),
    'The protocol. The default is 5, and 3.1.1 if the broker refuses that.',
  )
  version?: '5' | '3.1.1';

  @Option(optionalText, "The authorities to trust, in PEM, in place of the system's.")
  caFile?: string;

  @Option(optionalText, 'A client certificate, in PEM.')
  certFile?: string;

  @Option(optionalText, "The certificate's private key, in PEM.")
  keyFile?: string;

  @Option(optionalText, 'The passphrase of the private key.')
  keyPassphrase?: string;
}

export const MQTT_CONFIGURATION = "The configuration with the broker's `url`, and any login or TLS files.";

/** Throws if the configuration would send in clear text what its author meant to protect. */
export function checkTls({ url, caFile, certFile, keyFile }: MqttConfiguration): void {
  if ((caFile ?? certFile ?? keyFile) !== undefined && !/^(?:mqtts|wss):/.test(url))
    throw new Error("The configuration has TLS files, so its 'url' must begin with mqtts:// or wss://");
  if ((certFile === undefined) !== (keyFile === undefined))
    throw new Error("The configuration needs both 'certFile' and 'keyFile', or neither");
}
