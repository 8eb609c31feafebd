using System.Text.Encodings.Web;
using System.Text.Json;

namespace Peer;

/// <summary>JSON lines to and from the driver.</summary>
public static class Lines
{
    public static readonly JsonSerializerOptions Json =
        new(JsonSerializerDefaults.Web) { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping };

    public static void Write(object line) => Console.WriteLine(JsonSerializer.Serialize(line, Json));

    public static T As<T>(this JsonElement element) => element.Deserialize<T>(Json)!;
}
