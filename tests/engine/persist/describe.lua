-- Returns a line for each key, the same on every server that has the same data. ARGV[1] is a
-- Detail of server-process.h. Only digests are sorted, as Lua's order rests on the locale.

local with_field_deadlines = ARGV[1] % 2 == 1
local with_deliveries = ARGV[1] + 0 >= 2

local function digest(parts)
  for i, part in ipairs(parts) do
    parts[i] = type(part) == 'table' and digest(part) or #tostring(part) .. ':' .. tostring(part)
  end
  return redis.sha1hex(table.concat(parts))
end

local function digest_in_any_order(parts, width, finish)
  local rows = {}
  for i = 1, #parts, width do
    local row = { unpack(parts, i, i + width - 1) }
    if finish then finish(row) end
    rows[#rows + 1] = digest(row)
  end
  table.sort(rows)
  return digest(rows)
end

local function by_name(pairs)
  local map = {}
  for i = 1, #pairs, 2 do map[pairs[i]] = pairs[i + 1] end
  return map
end

local describe = {}

function describe.string(key)
  return digest { redis.call('GET', key) }
end

function describe.list(key)
  return digest(redis.call('LRANGE', key, 0, -1))
end

function describe.set(key)
  return digest_in_any_order(redis.call('SMEMBERS', key), 1)
end

function describe.zset(key)
  local parts = redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')
  for i = 2, #parts, 2 do
    local score = tonumber(parts[i])
    parts[i] = score == 0 and '0' or string.format('%.17g', score)
  end
  return digest(parts)
end

function describe.hash(key)
  return digest_in_any_order(redis.call('HGETALL', key), 2, function(row)
    if with_field_deadlines then row[3] = redis.call('HPEXPIRETIME', key, 'FIELDS', 1, row[1])[1] end
  end)
end

function describe.stream(key)
  local info = by_name(redis.call('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0))
  local parts = { digest(info.entries), info['last-generated-id'], info['entries-added'],
                  with_deliveries and info['max-deleted-entry-id'] or '' }
  for _, pairs in ipairs(info.groups) do
    local group = by_name(pairs)
    parts[#parts + 1] = digest { group.name } .. '@' .. group['last-delivered-id']
    for i, row in ipairs(with_deliveries and {} or group.pending) do
      group.pending[i] = { row[1], row[2] }
    end
    parts[#parts + 1] = digest(group.pending)
    for _, consumer in ipairs(with_deliveries and group.consumers or {}) do
      parts[#parts + 1] = (digest { by_name(consumer).name }):sub(1, 6)
    end
  end
  return table.concat(parts, ' ')
end

local lines = {}
for db = 0, 15 do
  redis.call('SELECT', db)
  for _, key in ipairs(redis.call('KEYS', '*')) do
    local kind = redis.call('TYPE', key).ok
    lines[#lines + 1] = string.format('%s %d %s %s %.0f %s', redis.sha1hex(db .. ' ' .. key), db,
      (key:sub(1, 40):gsub('[^%w:]', '?')), kind, redis.call('PEXPIRETIME', key), describe[kind](key))
  end
end
table.sort(lines)
return table.concat(lines, '\n')
