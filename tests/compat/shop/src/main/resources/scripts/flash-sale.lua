-- KEYS: stock, buyers, orders. ARGV: user, order id.
if tonumber(redis.call('get', KEYS[1])) <= 0 then
  return 'SOLD_OUT'
end
if redis.call('sadd', KEYS[2], ARGV[1]) == 0 then
  return 'DUPLICATE'
end
redis.call('incrby', KEYS[1], -1)
redis.call('xadd', KEYS[3], '*', 'user', ARGV[1], 'id', ARGV[2])
return 'ACCEPTED'
