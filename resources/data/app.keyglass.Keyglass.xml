<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-redis-rdb">
    <comment>Redis snapshot</comment>
    <comment xml:lang="zh_CN">Redis 快照</comment>
    <glob pattern="*.rdb"/>
    <magic>
      <match type="string" offset="0" value="REDIS00"/>
      <match type="string" offset="0" value="VALKEY0"/>
    </magic>
  </mime-type>
</mime-info>
