import { DataError, type Json, JsonArray, Option, type Path, types } from '@dataflow-host/pipeline';
import { IsNotEmpty, Min } from 'class-validator';
import { answerText, type HttpAnswer, jsonIn } from './http-answer';
import { HttpError, tooLarge } from './http-error';
import type { HttpRequest } from './http-request';

export class PagingOptions {
  @Option(types.path, 'The array within each page.', { required: true })
  itemsPath!: Path;

  @Option(types.orDefault(types.text), 'The query parameter for the page number.')
  @IsNotEmpty()
  pageParameterName = 'page';

  @Option(types.orDefault(types.text), 'The query parameter for the page size.')
  @IsNotEmpty()
  pageSizeParameterName = 'pageSize';

  @Option(types.orDefault(types.integer), 'How many items to ask for at a time.')
  @Min(1)
  pageSize = 100;

  @Option(types.orDefault(types.integer), 'The number of the first page.')
  firstPageNumber = 1;

  @Option(
    types.orDefault(types.boolean),
    'A page with fewer items than `pageSize` is the last. An empty one always is.',
  )
  stopOnShortPage = true;

  @Option(types.orDefault(types.integer), 'The node fails if this many pages do not reach the end.')
  @Min(1)
  maxPages = 500;
}

/** The items of all pages, which together may take `maxBytes`. */
export async function gatherPages(
  request: HttpRequest,
  paging: PagingOptions,
  maxBytes: number,
  send: (request: HttpRequest) => Promise<HttpAnswer>,
): Promise<JsonArray> {
  const { itemsPath, pageSize, firstPageNumber, maxPages } = paging;
  const pages: (readonly Json[])[] = [];
  let size = 0;
  for (let page = firstPageNumber; pages.length < maxPages; page++) {
    const answer = await send({ ...request, url: pageUrl(request.url, paging, page) });
    if ((size += answer.bytes.length) > maxBytes) throw tooLarge(request, maxBytes);
    const array = itemsPath.first(jsonIn(answerText(answer)) ?? null);
    if (!(array instanceof JsonArray))
      throw new HttpError(
        'BAD_ANSWER',
        'badAnswer',
        request,
        `has no JSON array at '${itemsPath.text}' on page ${page}`,
      );
    pages.push(array.items);
    if (array.items.length < (paging.stopOnShortPage ? pageSize : 1)) return JsonArray.of(pages.flat());
  }
  throw new HttpError(
    'HTTP_TOO_MANY_PAGES',
    'badAnswer',
    request,
    `had not ended after ${maxPages} pages (maxPages)`,
  );
}

function pageUrl(base: URL, paging: PagingOptions, page: number): URL {
  const added = new URLSearchParams([
    [paging.pageParameterName, `${page}`],
    [paging.pageSizeParameterName, `${paging.pageSize}`],
  ]);
  const taken = [...base.searchParams.keys()].map((name) => name.toLowerCase());
  const repeated = [...added.keys()].find((name) => taken.includes(name.toLowerCase()));
  if (repeated) throw new DataError('BAD_URL', `The URL has the parameter '${repeated}', which paging sets`);
  // Appended as text: `searchParams` would write the other parameters anew.
  const url = new URL(base);
  url.search += `${url.search && '&'}${added.toString()}`;
  return url;
}
