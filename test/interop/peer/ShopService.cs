using MassTransit;
using Shop.Contracts;

namespace Peer;

/// <summary>MassTransit as most services use it: published by message type, on default topology.</summary>
public class ShopService(IBus bus)
{
    private const decimal UnitPrice = 2.5m;

    public Task Serve(string queue) => bus.ConnectReceiveEndpoint(queue, endpoint =>
    {
        endpoint.Handler<OrderPlaced>(context =>
        {
            Receiver.Report("order", null, context);
            return Task.CompletedTask;
        });
        endpoint.Handler<GetQuote>(context => context.Message is { Quantity: > 0 } request
            ? context.RespondAsync(new Quote(request.Sku, request.Quantity * UnitPrice))
            : throw new ArgumentException("The quantity must be positive"));
    }).Ready;

    public async Task<Quote> GetQuote(GetQuote request) =>
        (await bus.CreateRequestClient<GetQuote>().GetResponse<Quote>(request)).Message;
}
