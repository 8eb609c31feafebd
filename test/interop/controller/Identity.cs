using System.Text;

namespace Controller;

/// <summary>The identity service. A token states its tenant and its end, so it outlives a restart.</summary>
public static class Identity
{
    public static void MapIdentity(this WebApplication app, Settings settings, Tenant tenant)
    {
        app.MapGet("/.well-known/openid-configuration", (HttpRequest request) =>
        {
            var issuer = $"{request.Scheme}://{request.Host}";
            return new { issuer, token_endpoint = $"{issuer}/connect/token" };
        });
        app.MapPost("/connect/token", async (HttpRequest request) =>
        {
            var form = await request.ReadFormAsync();
            var basic = Convert.FromBase64String($"{request.Headers.Authorization}"["Basic ".Length..]);
            var client = Encoding.UTF8.GetString(basic).Split(':').Select(Uri.UnescapeDataString);
            if (!client.SequenceEqual([settings.ClientId, settings.ClientSecret])
                || form["acr_values"] != $"tenant:{settings.TenantId}")
                return Results.BadRequest(new { error = "invalid_client" });
            if (form["grant_type"] != "client_credentials" || form["scope"] != "octo_api")
                return Results.BadRequest(new { error = "invalid_request" });

            lock (tenant) tenant.Tokens++;
            var end = DateTimeOffset.UtcNow.AddSeconds(settings.TokenSeconds).ToUnixTimeMilliseconds();
            var access_token = $"token.{settings.TenantId}.{end}";
            return Results.Ok(new { access_token, token_type = "Bearer", expires_in = settings.TokenSeconds });
        });
    }

    public static bool IsValid(string authorization, string tenantId) =>
        authorization.Split('.') is ["Bearer token", var tenant, var end]
        && tenant.Equals(tenantId, StringComparison.OrdinalIgnoreCase)
        && long.Parse(end) > DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
}
