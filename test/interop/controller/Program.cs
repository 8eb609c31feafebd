// A stand-in for OctoMesh's communication controller and identity service. The first line of standard input
// holds the settings; each further line is `{id, op, args}`, and is answered with `{id, result}`.
using System.Net;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;
using System.Text.Json.Serialization;
using Controller;
using Microsoft.AspNetCore.SignalR;

var json = new JsonSerializerOptions(JsonSerializerDefaults.Web) { Converters = { new JsonStringEnumConverter() } };
var settings = JsonSerializer.Deserialize<Settings>(Console.ReadLine()!, json)!;
var tenant = new Tenant(settings);

var builder = WebApplication.CreateEmptyBuilder(new());
builder.WebHost.UseKestrelCore().UseKestrelHttpsConfiguration().ConfigureKestrel(kestrel =>
    kestrel.Listen(IPAddress.Loopback, settings.Port, endpoint =>
    {
        if (settings.CertFile is not null)
            endpoint.UseHttps(X509Certificate2.CreateFromPemFile(settings.CertFile, settings.KeyFile));
    }));
builder.Logging.AddProvider(new BindingFaults(tenant)).AddFilter("Microsoft.AspNetCore.SignalR", LogLevel.Debug);
builder.Services.AddSingleton(settings).AddSingleton(tenant).AddRouting();
builder.Services
    .AddSignalR(hub => (hub.EnableDetailedErrors, hub.MaximumReceiveMessageSize) = (true, 100 << 20))
    .AddJsonProtocol(protocol =>
    {
        var strict = protocol.PayloadSerializerOptions;
        strict.UnmappedMemberHandling = JsonUnmappedMemberHandling.Disallow;
        strict.RespectNullableAnnotations = strict.RespectRequiredConstructorParameters = true;
    });

var app = builder.Build();
app.MapIdentity(settings, tenant);
app.MapHub<AdapterHub>("/{tenantId}/adapterHub");
await app.StartAsync();

var clients = app.Services.GetRequiredService<IHubContext<AdapterHub, IAdapter>>().Clients;
while (Console.ReadLine() is { } line)
{
    var request = JsonDocument.Parse(line).RootElement;
    lock (tenant)
    {
        var result = Perform(request.GetProperty("op").GetString()!, request.GetProperty("args"));
        Console.WriteLine(JsonSerializer.Serialize(new { id = request.GetProperty("id"), result }, json));
    }
}

object? Perform(string op, JsonElement args)
{
    var adapter = tenant.Connection is null ? null : clients.Client(tenant.Connection);
    switch (op)
    {
        case "state":
            return tenant;
        case "catalog":
            return new { tenant.Descriptors, tenant.Schema };
        case "push":
            tenant.Configuration = args.Deserialize<Configuration>(json)!;
            adapter?.AdapterConfigurationUpdatedAsync(settings.TenantId, tenant.Configuration);
            return tenant.Results.Count;
        case "beginTenantUpdate":
            // The socket stays open, but nothing is pushed to it any more.
            adapter?.PreUpdateTenantAsync(settings.TenantId);
            (tenant.IsUpdating, tenant.Connection) = (true, null);
            tenant.Forget("Offline");
            return null;
        case "endTenantUpdate":
            return tenant.IsUpdating = false;
        default:
            throw new ArgumentException($"There is no op {op}");
    }
}
