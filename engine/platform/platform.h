/* What libuv and GLib do not hide: each function is written once in posix.c and once in windows.c,
 * as are those of base/pages.h. Failures are libuv's negative codes. */

#pragma once

#include <glib.h>
#include <uv.h>

#ifndef G_OS_WIN32
#include <poll.h>
#endif

#ifdef MSG_NOSIGNAL
#define KGE_SEND_FLAGS MSG_NOSIGNAL
#else
#define KGE_SEND_FLAGS 0
#endif

/* Call this first on a thread that runs commands. */
void kge_platform_prepare_thread (void);

/* Why the thread's last socket call failed; UV_EAGAIN if it only could not finish yet. */
int kge_platform_socket_error (void);

/* Makes a new socket non-blocking, unable to raise a signal, and hidden from child processes. */
void kge_platform_prepare_socket (uv_os_sock_t socket);

/* Lets @socket bind a port on which closed connections linger, but not one that is listened on. */
void kge_platform_allow_rebinding (uv_os_sock_t socket);

/* Whether a socket may bind one address although another program listens on that port of all
 * addresses, and so take its clients. */
extern const gboolean kge_platform_binds_over_wildcard;

/* Probes a peer that has been silent for @idle seconds, and again every @interval. */
void kge_platform_keep_alive (uv_os_sock_t socket, int idle, int interval);

/* Fills @address and returns its length. */
int kge_platform_unix_address (const char *path, struct sockaddr_storage *address);

/* As poll(), for one socket. */
gboolean kge_platform_poll (struct pollfd *entry, int milliseconds);

/* Whether @socket, which is new, has taken one of the last descriptors that the process may open.
 */
gboolean kge_platform_is_short_of_files (uv_os_sock_t socket);

/* As send(), for several runs of bytes. It returns -1 on failure. */
gssize kge_platform_send_parts (uv_os_sock_t socket, uv_buf_t *parts, guint count);

void kge_platform_close_socket (uv_os_sock_t socket);

/* These four are as described in persist/disk.h. A lock belongs to the open file, so it also holds
 * between instances in one process, and it ends with the process. */
int kge_platform_open_locked (const char *path);
int kge_platform_reserve (int file, guint64 offset, guint64 size);
int kge_platform_rename (const char *from, const char *to);
int kge_platform_sync_folder (const char *path);

/* Lets @thread end without being joined. */
void kge_platform_detach_thread (uv_thread_t thread);

/* Without a callback, libuv's file functions block and need no loop; this ends such a call. */
static inline int
kge_fs_finish (uv_fs_t *request, int result)
{
  uv_fs_req_cleanup (request);
  return result;
}
