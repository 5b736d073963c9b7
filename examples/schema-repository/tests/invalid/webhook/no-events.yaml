url: https://example.com/hooks/orders
events: []
