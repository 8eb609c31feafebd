const CHARSET = /;\s*charset="?([^\s";,]+)/i;

/** The charset that a Content-Type names, in lower case. */
export function charsetOf(contentType: string): string {
  return CHARSET.exec(contentType)?.[1]?.toLowerCase() ?? 'utf-8';
}
