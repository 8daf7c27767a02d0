-- ARGV: limit, window and now in milliseconds, a unique request name.
redis.call('zremrangebyscore', KEYS[1], 0, ARGV[3] - ARGV[2])
if redis.call('zcard', KEYS[1]) >= tonumber(ARGV[1]) then
  return false
end
redis.call('zadd', KEYS[1], ARGV[3], ARGV[4])
redis.call('pexpire', KEYS[1], ARGV[2])
return true
