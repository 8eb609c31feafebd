/** Text as numbers, which V8 reads and writes much faster than the characters of a string. */
export class CodeUnits {
  readonly units: Uint16Array;
  private readonly bytes: Buffer;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(capacity * 2);
    this.units = new Uint16Array(this.bytes.buffer, 0, capacity);
  }

  /** Copies `text` to the start and puts a zero after it, so that a scan needs no check for the end. */
  load(text: string): void {
    this.bytes.write(text, 'utf16le');
    this.units[text.length] = 0;
  }

  text(length: number): string {
    return this.bytes.toString('utf16le', 0, length * 2);
  }
}
