url: https://example.com/hooks/orders
events: [paid, refunded]
retry: {attempts: 5}
