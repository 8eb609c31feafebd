import { unescape } from 'node:querystring';

/** Unless the URL has `?heartbeat=`. Either side gives up after two to three silent intervals. */
export const HEARTBEAT_SECONDS = 5;

/** The heartbeat that a URL asks for, unless that is 0, which turns heartbeats off. */
export function heartbeatSecondsOf(url: string): number | undefined {
  return Number(new URL(url).searchParams.get('heartbeat')) || undefined;
}

export function logsInByCertificate(url: string): boolean {
  return new URL(url).searchParams.get('auth_mechanism')?.toLowerCase() === 'external';
}

/** An AMQP URL is percent-encoded UTF-8, but amqplib decodes the login with the global `unescape`, the inverse of `escape`. */
export function withUtf8Login(text: string): string {
  const url = new URL(text);
  url.username = escape(unescape(url.username));
  url.password = escape(unescape(url.password));
  return url.href;
}
