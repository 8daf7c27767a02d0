id: app.keyglass.Keyglass
runtime: org.gnome.Platform
runtime-version: '51'
sdk: org.gnome.Sdk
command: keyglass

# Preferences offers Chinese on any system, and Flatpak would install only the system's language.
separate-locales: false

# Files and passwords go through portals, so there is no access to the home folder or the session bus.
finish-args:
  - --share=network
  - --socket=wayland
  - --socket=fallback-x11
  - --share=ipc
  - --device=dri

cleanup:
  - /bin/luajit*
  - /include
  - /lib/cmake
  - /lib/pkgconfig
  - /share/man
  - '*.a'

modules:
  - name: libuv
    buildsystem: cmake-ninja
    config-opts: [-DCMAKE_BUILD_TYPE=Release, -DCMAKE_INSTALL_LIBDIR=lib, -DBUILD_TESTING=OFF]
    sources:
      - type: git
        url: https://github.com/libuv/libuv.git
        tag: v1.50.0
        commit: 8fb9cb919489a48880680a56efecff6a7dfb4504

  # LuaJIT has no releases.
  - name: luajit
    buildsystem: simple
    build-commands:
      - make -j$FLATPAK_BUILDER_N_JOBS PREFIX=$FLATPAK_DEST
      - make install PREFIX=$FLATPAK_DEST
    sources:
      - type: git
        url: https://github.com/LuaJIT/LuaJIT.git
        commit: 1ee778a4e37122d8ca7d5733c590a47dafd6b15c

  - name: libyaml
    config-opts: [--disable-static]
    sources:
      - type: archive
        url: https://github.com/yaml/libyaml/archive/refs/tags/0.2.5.tar.gz
        sha256: fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e

  # Its own build makes neither a shared library nor a pkg-config file.
  - name: liblzf
    buildsystem: simple
    build-commands:
      - cc $CFLAGS -fPIC -shared lzf_c.c lzf_d.c -o $FLATPAK_DEST/lib/liblzf.so
      - install -m644 lzf.h $FLATPAK_DEST/include
      - sh describe-library liblzf 3.6 lzf
    sources:
      - type: archive
        url: https://dist.schmorp.de/liblzf/liblzf-3.6.tar.gz
        sha256: 9c5de01f7b9ccae40c3f619d26a7abec9986c06c36d260c179cedd04b89fb46a
      - type: file
        path: describe-library

  - name: hiredis
    buildsystem: simple
    build-commands:
      - make install PREFIX=$FLATPAK_DEST USE_WERROR=0
    sources:
      - type: archive
        url: https://github.com/redis/hiredis/archive/refs/tags/v1.2.0.tar.gz
        sha256: 82ad632d31ee05da13b537c124f819eb88e18851d9cb0c30ae0552084811588c

  - name: snappy
    buildsystem: cmake-ninja
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DBUILD_SHARED_LIBS=ON
      - -DSNAPPY_BUILD_TESTS=OFF
      - -DSNAPPY_BUILD_BENCHMARKS=OFF
    post-install:
      - sh describe-library snappy 1.2.2 snappy
    sources:
      - type: archive
        url: https://github.com/google/snappy/archive/refs/tags/1.2.2.tar.gz
        sha256: 90f74bc1fbf78a6c56b3c4a082a05103b3a56bb17bca1a27e052ea11723292dc
      - type: file
        path: describe-library

  - name: libssh
    buildsystem: cmake-ninja
    builddir: true
    config-opts:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_LIBDIR=lib
      - -DWITH_EXAMPLES=OFF
      - -DWITH_GSSAPI=OFF
      - -DWITH_SFTP=OFF
    sources:
      - type: archive
        url: https://www.libssh.org/files/0.12/libssh-0.12.2.tar.xz
        sha256: 49560f677d96e3706a904ac2de1116e25f3680937d51e5c92198fcba4a1c1e9f

  - name: keyglass
    buildsystem: meson
    config-opts: [--libdir=lib, -Dtests=false]
    sources:
      - type: dir
        path: ..
        skip: [.git, build, build-deb, build-flatpak]
