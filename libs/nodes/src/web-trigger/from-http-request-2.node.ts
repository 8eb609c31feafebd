import type { IncomingHttpHeaders } from 'node:http';
import { messageOf } from '@dataflow-host/common';
import { HOST_SETTINGS, type HostSettings, type Source, type Trigger } from '@dataflow-host/dataflow';
import { CallerTokens, type Principal, TokenError } from '@dataflow-host/octomesh';
import { JsonArray, JsonObject, type NodeScope, Option, PipelineNode, types } from '@dataflow-host/pipeline';
import { Inject, Logger, Optional } from '@nestjs/common';
import { HttpRefusal } from './http-refusal';
import { LOGIN_HEADER } from './request-document';
import { RouteOptions, serveRoute } from './serve-route';
import { WebRoutes } from './web-routes';
import { withoutRequest } from './without-request';

const BEARER = /^Bearer +(\S+)$/i;

class FromHttpRequest2Options extends RouteOptions {
  @Option(types.boolean, 'Take requests without a token.')
  allowAnonymous = false;

  @Option(
    types.listOf(types.text),
    'The caller needs one of these roles. Without any, a valid token is enough.',
  )
  requiredRoles: string[] = [];
}

@PipelineNode({
  type: 'FromHttpRequest@2',
  kind: 'trigger',
  summary:
    "As `FromHttpRequest@1`, for callers with a token of OctoMesh's identity service (`--authority`) for this tenant. " +
    'The input also has `principal`. The answer is the final document without the members of the request.',
  options: FromHttpRequest2Options,
})
export class FromHttpRequest2Node implements Trigger<FromHttpRequest2Options> {
  private readonly tokens?: CallerTokens;

  constructor(
    @Optional() @Inject(WebRoutes) private readonly routes?: WebRoutes,
    @Optional() @Inject(HOST_SETTINGS) settings?: HostSettings,
  ) {
    if (settings?.authorityUrl) this.tokens = new CallerTokens(settings.authorityUrl, warnOfMissingKeys);
  }

  compile(options: FromHttpRequest2Options, scope: NodeScope<FromHttpRequest2Options>): Source {
    const { allowAnonymous, requiredRoles } = options;
    const { tokens } = this;
    if (allowAnonymous && requiredRoles.length > 0)
      scope.warn("With 'allowAnonymous' anyone may call, and the roles have no effect", 'requiredRoles');

    const admit = async (headers: IncomingHttpHeaders): Promise<JsonObject> => {
      const principal = await authenticate(tokens!, headers);
      const { subjectId = null, tenantId, email = null, name = null, roles } = principal;
      if (!tenantId || tenantId.toLowerCase() !== scope.tenantId?.toLowerCase())
        throw new HttpRefusal(403, 'The token is not for this tenant');
      if (requiredRoles.length > 0 && !roles.some((role) => role.trim() && requiredRoles.includes(role)))
        throw new HttpRefusal(403, 'The token has none of the roles that this route requires');
      return JsonObject.of({ subjectId, tenantId, email, name, roles: JsonArray.of(roles) });
    };

    return serveRoute(options, scope, this.routes, () => {
      if (!allowAnonymous && !tokens)
        throw new Error(
          "FromHttpRequest@2 needs the identity service's URL to check tokens: set --authority",
        );
      return {
        hiddenHeaders: LOGIN_HEADER,
        admit: allowAnonymous ? undefined : admit,
        trimAnswer: withoutRequest,
      };
    });
  }
}

async function authenticate(
  tokens: CallerTokens,
  { authorization = '' }: IncomingHttpHeaders,
): Promise<Principal> {
  const token = BEARER.exec(authorization)?.[1];
  if (!token)
    throw new HttpRefusal(401, "This needs an access token, as 'Authorization: Bearer <token>'", {
      'www-authenticate': 'Bearer',
    });
  try {
    return await tokens.verify(token);
  } catch (error) {
    if (!(error instanceof TokenError))
      throw new HttpRefusal(401, `The token is not valid: ${messageOf(error)}`, {
        'www-authenticate': 'Bearer error="invalid_token"',
      });
    throw new HttpRefusal(503, 'Tokens cannot be checked now, as the identity service is away', {
      'retry-after': '1',
    });
  }
}

function warnOfMissingKeys(error: unknown): void {
  new Logger('Identity').warn(`The keys for callers' tokens cannot be fetched: ${messageOf(error)}`);
}
