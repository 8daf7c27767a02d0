shop:
  redisHost: 192.168.150.101
  port: 6390
spring:
  data:
    redis:
      password: 123321
