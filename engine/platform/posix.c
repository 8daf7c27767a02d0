/* Linux and macOS. libuv's syncs already use F_FULLFSYNC on the latter. */

#include "base/pages.h"
#include "keyglass-engine.h"
#include "platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <unistd.h>

#define WANTED_FILES 65536
#define MOST_SPARE_FILES 256

void *
kge_pages_map (gsize size, gboolean huge)
{
  char *range = mmap (NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  gsize before;

  if (range == MAP_FAILED)
    return NULL;
  before = -(guintptr) range & (size - 1);
  if (before > 0)
    munmap (range, before);
  munmap (range + before + size, size - before);
  kge_pages_prefer_huge (range + before, size, huge);
  return range + before;
}

void
kge_pages_unmap (void *start, gsize size)
{
  munmap (start, size);
}

void
kge_pages_prefer_huge (void *start, gsize size, gboolean huge)
{
#ifdef MADV_HUGEPAGE
  madvise (start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

gsize
kge_pages_size (void)
{
  return sysconf (_SC_PAGESIZE);
}

void
kge_pages_discard (void *start, gsize size)
{
#ifdef __APPLE__
  /* Advice alone leaves the pages charged to the process there. */
  mmap (start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0);
#else
  madvise (start, size, MADV_DONTNEED);
#endif
}

void
kge_platform_prepare_thread (void)
{
}

int
kge_platform_socket_error (void)
{
  return errno == EINTR || errno == EINPROGRESS ? UV_EAGAIN : uv_translate_sys_error (errno);
}

void
kge_platform_prepare_socket (uv_os_sock_t socket)
{
  fcntl (socket, F_SETFL, O_NONBLOCK);
  fcntl (socket, F_SETFD, FD_CLOEXEC);
#ifdef SO_NOSIGPIPE
  setsockopt (socket, SOL_SOCKET, SO_NOSIGPIPE, &(int){ 1 }, sizeof (int));
#endif
}

void
kge_platform_allow_rebinding (uv_os_sock_t socket)
{
  setsockopt (socket, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int));
}

#ifdef __APPLE__
#define TCP_KEEPIDLE TCP_KEEPALIVE
const gboolean kge_platform_binds_over_wildcard = TRUE;
#else
const gboolean kge_platform_binds_over_wildcard = FALSE;
#endif

void
kge_platform_keep_alive (uv_os_sock_t socket, int idle, int interval)
{
  setsockopt (socket, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof (int));
  setsockopt (socket, IPPROTO_TCP, TCP_KEEPIDLE, &idle, sizeof idle);
  setsockopt (socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval, sizeof interval);
  setsockopt (socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){ 3 }, sizeof (int));
}

int
kge_platform_unix_address (const char *path, struct sockaddr_storage *address)
{
  struct sockaddr_un *local = (struct sockaddr_un *) address;

  *local = (struct sockaddr_un){ .sun_family = AF_UNIX };
  if (g_strlcpy (local->sun_path, path, sizeof local->sun_path) >= sizeof local->sun_path)
    return UV_ENAMETOOLONG;
  return sizeof *local;
}

gboolean
kge_platform_poll (struct pollfd *entry, int milliseconds)
{
  int count;

  do
    count = poll (entry, 1, milliseconds);
  while (count < 0 && errno == EINTR);
  return count > 0;
}

/* libuv lays its buffers out as each system's own. */
gssize
kge_platform_send_parts (uv_os_sock_t socket, uv_buf_t *parts, guint count)
{
  const struct msghdr message = { .msg_iov = (struct iovec *) parts, .msg_iovlen = count };

  return sendmsg (socket, &message, KGE_SEND_FLAGS);
}

void
kge_platform_close_socket (uv_os_sock_t socket)
{
  close (socket);
}

int
kge_platform_open_locked (const char *path)
{
  int file = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  int cause;

  if (file < 0)
    return uv_translate_sys_error (errno);
  if (flock (file, LOCK_EX | LOCK_NB) == 0)
    return file;
  cause = errno;
  close (file);
  return cause == EWOULDBLOCK ? UV_EBUSY : uv_translate_sys_error (cause);
}

int
kge_platform_reserve (int file, guint64 offset, guint64 size)
{
#ifdef __linux__
  if (fallocate (file, FALLOC_FL_KEEP_SIZE, offset, size) != 0
      && (errno == ENOSPC || errno == EDQUOT))
    return UV_ENOSPC;
#endif
  return 0;
}

int
kge_platform_rename (const char *from, const char *to)
{
  return rename (from, to) == 0 ? 0 : uv_translate_sys_error (errno);
}

int
kge_platform_sync_folder (const char *path)
{
  int folder = open (path, O_RDONLY | O_CLOEXEC);
  uv_fs_t request;
  int result;

  if (folder < 0)
    return uv_translate_sys_error (errno);
  result = kge_fs_finish (&request, uv_fs_fsync (NULL, &request, folder, NULL));
  close (folder);

  /* Some network and shared-folder file systems cannot do it. */
  return result == UV_EINVAL || result == UV_ENOTSUP ? 0 : result;
}

/* macOS refuses more than a limit of its own, whatever it gives as the maximum. */
void
kge_raise_file_limit (void)
{
  struct rlimit files;

  if (getrlimit (RLIMIT_NOFILE, &files) != 0)
    return;
  for (rlim_t wanted = MIN (files.rlim_max, WANTED_FILES); wanted > files.rlim_cur; wanted /= 2)
    if (setrlimit (RLIMIT_NOFILE, &(struct rlimit){ wanted, files.rlim_max }) == 0)
      return;
}

/* A new descriptor has the lowest free number. */
gboolean
kge_platform_is_short_of_files (uv_os_sock_t socket)
{
  struct rlimit files;

  return getrlimit (RLIMIT_NOFILE, &files) == 0
         && (rlim_t) socket >= files.rlim_cur - MIN (files.rlim_cur / 4, MOST_SPARE_FILES);
}

void
kge_platform_detach_thread (uv_thread_t thread)
{
  pthread_detach (thread);
}
