/* Random commands of every type of data, from the patterns of tests/engine/compare. */

#pragma once

#include "server-process.h"

/* One or more commands that belong together. They are the same for the same test seed. */
GStrv draw_commands (gboolean with_field_deadlines);

void send_traffic (Server *server, guint count, gboolean with_field_deadlines);

/* A script for EVAL that makes ARGV[1] small keys and a value of ARGV[2] elements of each type. */
#define FILL_SCRIPT                                                                                     \
  "\"for i = 1, ARGV[1] do redis.call('SET', 'k' .. i, string.rep('v', i % 300)) end "                  \
  "for i = 1, ARGV[2] do redis.call('RPUSH', 'l1', 'element' .. i) redis.call('SADD', 't1', 'm' .. i) " \
  "redis.call('HSET', 'h1', 'm' .. i, i) redis.call('ZADD', 'z1', i / 7, 'm' .. i) "                    \
  "redis.call('XADD', 'x1', '1-' .. i, 'f', i) end "                                                    \
  "redis.call('SETRANGE', 's1', ARGV[2] * 100, 'end')\""
