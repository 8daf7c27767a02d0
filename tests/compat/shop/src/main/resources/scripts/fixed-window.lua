-- ARGV: limit, window in milliseconds.
local used = redis.call('incr', KEYS[1])
if used == 1 then
  redis.call('pexpire', KEYS[1], ARGV[2])
end
return used <= tonumber(ARGV[1])
