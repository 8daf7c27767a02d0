- name: plain
  last_db: 3
  addr: 192.168.1.5
  port: 6379
  password: "012345"
  key_separator: '/'
  mark_color: '#4ECF60'
  alias:
    3: sessions
  sentinel:
    master: mymaster
  ssh:
    addr: unused.example
- name: Team
  type: group
  connections:
    - name: watched
      addr: s1.example
      port: 26379
      password: sentinel-secret
      sentinel:
        enable: true
        master: main
        username: app
        password: node-secret
      ssh:
        enable: true
        addr: bastion.example
        port: 22
        login_type: pwd
        username: ops
        password: ssh-secret
      proxy:
        type: 2
        schema: socks5h
        addr: proxy.example
        port: 1080
    - name: socket
      network: unix
      sock: /run/redis.sock
