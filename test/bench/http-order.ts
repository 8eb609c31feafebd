/** About 1 KB of JSON. */
export const ORDER = JSON.stringify({
  id: 'A-1001',
  quantity: '3',
  lines: Array.from({ length: 16 }, (_, line) => ({
    line,
    sku: `SKU-${1000 + line}`,
    price: 2.5 + line,
    unit: 'piece',
  })),
});
