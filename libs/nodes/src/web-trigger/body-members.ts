import { messageOf } from '@dataflow-host/common';
import { JsonArray, JsonNumber, JsonObject, parseJson } from '@dataflow-host/pipeline';
import { charsetOf, decodeText } from '../shared/charset';
import { HttpRefusal } from './http-refusal';
import { grouped, type Member } from './request-document';

const JSON_TYPE = /^application\/json\s*(?:;|$)/i;
const MULTIPART_TYPE = /^multipart\/form-data\s*(?:;|$)/i;
const TEXT_TYPE = /text\/|application\/(?:json|xml|javascript|x-www-form-urlencoded)|\+xml|\+json/i;

/** What a request's body adds to the document. Throws `HttpRefusal` for a body that is not what its type says. */
export function bodyMembers(body: Buffer, type: string, maxDepth: number): Member[] | Promise<Member[]> {
  if (body.length === 0) return [];
  if (JSON_TYPE.test(type)) return [['body', jsonOf(textOf(body, type), maxDepth)]];
  if (type === 'text/plain') return [['body', textOf(body, type)]];
  if (MULTIPART_TYPE.test(type)) return formMembers(body, type);
  const content: Member[] = TEXT_TYPE.test(type)
    ? [['body', textOf(body, type)]]
    : [
        ['body', body.toString('base64')],
        ['bodyEncoding', 'base64'],
      ];
  return [...content, ['contentType', type || null], ['contentLength', JsonNumber.integer(body.length)]];
}

function textOf(body: Buffer, type: string): string {
  const charset = charsetOf(type);
  try {
    return decodeText(body, charset);
  } catch (error) {
    throw error instanceof RangeError
      ? new HttpRefusal(415, `The charset '${charset}' is unknown`)
      : new HttpRefusal(400, `The body is not valid ${charset}. Name its charset in Content-Type.`);
  }
}

function jsonOf(text: string, maxDepth: number): Member[1] {
  try {
    return parseJson(text, maxDepth);
  } catch (error) {
    throw new HttpRefusal(400, `The body cannot be read. ${messageOf(error)}`);
  }
}

async function formMembers(body: Buffer, type: string): Promise<Member[]> {
  const form = await new Response(body, { headers: { 'content-type': type } }).formData().catch(() => {
    throw new HttpRefusal(
      400,
      'The body is not multipart/form-data with the boundary that Content-Type names',
    );
  });
  const files: JsonObject[] = [];
  const fields: Member[] = [];
  for (const [name, value] of form) {
    if (typeof value === 'string') fields.push([name, value]);
    else {
      files.push(
        JsonObject.of({
          fileName: value.name,
          contentType: value.type,
          length: JsonNumber.integer(value.size),
          data: Buffer.from(await value.arrayBuffer()).toString('base64'),
          encoding: 'base64',
        }),
      );
    }
  }
  return [
    ['files', JsonArray.of(files)],
    ['formData', grouped(fields)],
    ['contentType', type],
  ];
}
