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

    /// <summary>Reports the quotes and the faults that other services publish or send.</summary>
    public Task Watch(string queue) => bus.ConnectReceiveEndpoint(queue, endpoint =>
    {
        endpoint.Handler<Quote>(context => Task.Run(() => Receiver.Report("quote", null, context)));
        endpoint.Handler<Fault<OrderPlaced>>(context => Task.Run(() => Receiver.Report("fault", null, context)));
    }).Ready;

    /// <summary>With the order's id as the correlation id, if it is a GUID.</summary>
    public Task Place(OrderPlaced order) => bus.Publish(order, context =>
    {
        if (!Guid.TryParse(order.OrderId, out var id)) return;
        context.CorrelationId = context.ConversationId = id;
        context.Headers.Set("Tenant", "north");
    });

    public async Task<Quote> GetQuote(GetQuote request) =>
        (await bus.CreateRequestClient<GetQuote>().GetResponse<Quote>(request)).Message;
}
