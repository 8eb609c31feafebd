using System.Collections.Concurrent;
using System.Text.Json.Nodes;

namespace Peer;

public record LoadPlan(
    string From, string To, string Kind, string Value, int InFlight,
    int Count = int.MaxValue, bool Numbered = false, int PauseMs = 0, double TimeoutSeconds = 30);

public record Failure(int N, string Message);

/// <summary>Sends as a ForEach does: each of its lanes serializes the data, awaits the send and parses any result.</summary>
public class Load(Sender sender)
{
    private CancellationTokenSource stop = new();

    public Task Stop() => Interlocked.Exchange(ref stop, new()).CancelAsync();

    public async Task<object> Run(LoadPlan plan)
    {
        var stopped = stop.Token;
        var failures = new ConcurrentQueue<Failure>();
        int taken = 0, handled = 0;

        async Task Lane()
        {
            var data = JsonNode.Parse(plan.Value)!;
            while (!stopped.IsCancellationRequested && Interlocked.Increment(ref taken) is var n && n <= plan.Count)
            {
                if (plan.Numbered) data["n"] = n;
                try
                {
                    if (await SendOne(plan, data) is JsonObject result && result.ContainsKey("handled"))
                        Interlocked.Increment(ref handled);
                }
                catch (Exception error)
                {
                    failures.Enqueue(new(n, error.Message));
                }
                if (plan.PauseMs > 0) await Task.Delay(plan.PauseMs);
            }
        }

        if (plan.Kind == "command") sender.OpenReplyQueue();
        await Task.WhenAll(Enumerable.Range(0, plan.InFlight).Select(_ => Task.Run(Lane)));
        return new { sent = Math.Min(taken, plan.Count), handled, failures };
    }

    private async Task<JsonNode?> SendOne(LoadPlan plan, JsonNode data)
    {
        var outgoing = new Outgoing(plan.From, plan.To, data.ToJsonString(Lines.Json), plan.Kind, plan.TimeoutSeconds);
        if (plan.Kind != "command")
        {
            await sender.Send(outgoing);
            return null;
        }
        var response = await sender.Call(outgoing);
        if (!response.Success) throw new InvalidOperationException($"Target pipeline failed: {response.ErrorMessage}");
        return response.Result is null ? null : JsonNode.Parse(response.Result);
    }
}
