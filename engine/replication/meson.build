engine_sources += files(
  'backlog.c',
  'failover.c',
  'follower.c',
  'full-sync.c',
  'handshake.c',
  'history.c',
  'replica.c',
  'replication.c',
  'report.c',
  'upstream.c',
  'wait.c',
)
