export const HTTP_SETTINGS = Symbol('HttpSettings');

export interface HttpSettings {
  readonly host: string;
  readonly port: number;
  readonly token?: string;
}
