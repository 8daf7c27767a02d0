# 商城
spring:
  application:
    name: shop
  profiles:
    active: dev
  data:
    redis:
      host: ${shop.redis-host}
      port: ${REDIS_PORT:${shop.port:6379}}
      database: 1
---
spring:
  config:
    activate:
      on-profile: prod
  data:
    redis:
      password: ${REDIS_PASSWORD}
      ssl:
        enabled: true
      sentinel:
        master: main
        nodes:
          - s1.example:26379
          - s2.example:26380
