url: http://example.com/hooks/orders
events: [paid]
