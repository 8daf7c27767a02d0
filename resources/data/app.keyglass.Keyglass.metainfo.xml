<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.keyglass.Keyglass</id>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <name>Keyglass</name>
  <summary>Manage Redis and Valkey, or run a server locally</summary>
  <summary xml:lang="zh_CN">管理 Redis 与 Valkey，或在本机运行服务器</summary>
  <description>
    <p>
      Browse and edit Redis and Valkey servers, directly or through TLS, SSH, Cluster and Sentinel.
      Keyglass reads JSON, Java serialisation and compressed values, and starts a Redis-compatible
      server on your computer with one click.
    </p>
    <p xml:lang="zh_CN">浏览和编辑 Redis 与 Valkey 服务器，支持直连、TLS、SSH、集群和哨兵。Keyglass 能解析 JSON、Java 序列化和压缩的值，还能一键在本机启动兼容 Redis 的服务器。</p>
  </description>
  <launchable type="desktop-id">app.keyglass.Keyglass.desktop</launchable>
  <provides>
    <binary>keyglass</binary>
    <binary>keyglass-server</binary>
    <mediatype>application/x-redis-rdb</mediatype>
  </provides>
  <translation type="gettext">keyglass</translation>
  <content_rating type="oars-1.1"/>
  <requires>
    <display_length compare="ge">640</display_length>
  </requires>
  <recommends>
    <control>keyboard</control>
    <control>pointing</control>
  </recommends>
  <releases>
    <release version="0.1.0" date="2027-01-04"/>
  </releases>
</component>
