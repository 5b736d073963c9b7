service: checkout
image: shop/checkout:2.4.1
replicas: 3
ports: [80]
