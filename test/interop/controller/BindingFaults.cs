namespace Controller;

/// <summary>SignalR only logs a call that does not bind. This keeps those lines, so that a test fails for them.</summary>
public sealed class BindingFaults(Tenant tenant) : ILoggerProvider, ILogger
{
    public ILogger CreateLogger(string categoryName) => this;

    public void Log<TState>(
        LogLevel level, EventId id, TState state, Exception? error, Func<TState, Exception?, string> format)
    {
        if (id.Name is "InvalidHubParameters" or "UnknownHubMethod" or "ErrorProcessingRequest")
            lock (tenant) tenant.Faults.Add($"{format(state, error)} {error?.Message} {error?.InnerException?.Message}");
    }

    public bool IsEnabled(LogLevel level) => true;

    public IDisposable? BeginScope<TState>(TState state) where TState : notnull => null;

    public void Dispose() { }
}
