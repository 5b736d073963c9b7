service: checkout
image: shop/checkout:latest
replicas: 3
