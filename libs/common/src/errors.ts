export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null | undefined)?.code;
}

/** Nest's exception filters reject with plain objects, and a refused connection has only a code. */
export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' && message ? message : String(codeOf(error) ?? error);
}

export const ignore = (): undefined => undefined;
