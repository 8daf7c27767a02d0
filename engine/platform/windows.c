/* Windows 10 and later. */

#include "base/pages.h"
#include "keyglass-engine.h"
#include "platform/platform.h"

#include <mstcpip.h>

#define MAP_ATTEMPTS 16

/* Virus scanners and indexers open each new file for a moment. */
#define RENAME_ATTEMPTS 20
#define RENAME_PAUSE_MS 50

/* FileRenameInfoEx and its flags, which older MinGW headers lack. */
#define RENAME_WITH_FLAGS ((FILE_INFO_BY_HANDLE_CLASS) 22)
#define RENAME_REPLACES 1
#define RENAME_AS_POSIX 2

typedef struct
{
  DWORD flags;
  HANDLE folder;
  DWORD name_bytes;
  WCHAR name[];
} Renaming;

void *
kge_pages_map (gsize size, gboolean huge)
{
  /* Windows cannot release part of a reservation, so an aligned place is found and then asked for
   * again; another thread may take it in between. */
  for (int attempt = 0; attempt < MAP_ATTEMPTS; attempt++)
    {
      char *range = VirtualAlloc (NULL, 2 * size, MEM_RESERVE, PAGE_NOACCESS);
      char *start;

      if (range == NULL)
        return NULL;
      start = range + (-(guintptr) range & (size - 1));
      VirtualFree (range, 0, MEM_RELEASE);
      if (VirtualAlloc (start, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) != NULL)
        return start;
    }
  return NULL;
}

void
kge_pages_unmap (void *start, gsize size)
{
  VirtualFree (start, 0, MEM_RELEASE);
}

/* Windows has large pages only for privileged programs. */
void
kge_pages_prefer_huge (void *start, gsize size, gboolean huge)
{
}

gsize
kge_pages_size (void)
{
  SYSTEM_INFO info;

  GetSystemInfo (&info);
  return info.dwPageSize;
}

void
kge_pages_discard (void *start, gsize size)
{
  VirtualAlloc (start, size, MEM_RESET, PAGE_READWRITE);

  /* Unlocking pages that are not locked takes them out of the working set. */
  VirtualUnlock (start, size);
}

/* A new thread rounds long doubles to a double's 53 bits, so INCRBYFLOAT would make 0.1 into
 * 0.10000000000000001. */
void
kge_platform_prepare_thread (void)
{
#ifdef __x86_64__
  __asm__ volatile("fninit");
#endif
}

int
kge_platform_socket_error (void)
{
  return uv_translate_sys_error (WSAGetLastError ());
}

void
kge_platform_prepare_socket (uv_os_sock_t socket)
{
  ioctlsocket (socket, FIONBIO, &(u_long){ 1 });
  SetHandleInformation ((HANDLE) socket, HANDLE_FLAG_INHERIT, 0);
}

/* That is the default. SO_REUSEADDR would share a port that is listened on, and with
 * SO_EXCLUSIVEADDRUSE a restart would have to wait for the last run's connections. */
void
kge_platform_allow_rebinding (uv_os_sock_t socket)
{
}

const gboolean kge_platform_binds_over_wildcard = TRUE;

void
kge_platform_keep_alive (uv_os_sock_t socket, int idle, int interval)
{
  struct tcp_keepalive times = { TRUE, MIN (idle * 1000LL, G_MAXUINT32),
                                 MIN (interval * 1000LL, G_MAXUINT32) };

  WSAIoctl (socket, SIO_KEEPALIVE_VALS, &times, sizeof times, NULL, 0, &(DWORD){ 0 }, NULL, NULL);
}

/* Windows has such sockets, but no mode that would keep other users out of one. */
int
kge_platform_unix_address (const char *path, struct sockaddr_storage *address)
{
  return UV_EAFNOSUPPORT;
}

gboolean
kge_platform_poll (struct pollfd *entry, int milliseconds)
{
  return WSAPoll (entry, 1, milliseconds) > 0;
}

gssize
kge_platform_send_parts (uv_os_sock_t socket, uv_buf_t *parts, guint count)
{
  DWORD sent;

  return WSASend (socket, (WSABUF *) parts, count, &sent, 0, NULL, NULL) == 0 ? (gssize) sent : -1;
}

void
kge_platform_close_socket (uv_os_sock_t socket)
{
  closesocket (socket);
}

static int
open_with (const char *path, int flags)
{
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_open (NULL, &request, path, flags, 0600, NULL));
}

int
kge_platform_open_locked (const char *path)
{
  return open_with (path, UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXLOCK);
}

int
kge_platform_reserve (int file, guint64 offset, guint64 size)
{
  FILE_ALLOCATION_INFO wanted = { .AllocationSize.QuadPart = offset + size };
  HANDLE handle = uv_get_osfhandle (file);
  FILE_STANDARD_INFO now;

  /* Asking for less than the file holds would cut it short. */
  if (!GetFileInformationByHandleEx (handle, FileStandardInfo, &now, sizeof now)
      || wanted.AllocationSize.QuadPart <= MAX (now.AllocationSize.QuadPart, now.EndOfFile.QuadPart)
      || SetFileInformationByHandle (handle, FileAllocationInfo, &wanted, sizeof wanted))
    return 0;
  return GetLastError () == ERROR_DISK_FULL ? UV_ENOSPC : 0;
}

/* Unlike MoveFileEx(), this replaces a file that is open, but only on NTFS and ReFS. */
static gboolean
rename_over_open_file (const WCHAR *from, const WCHAR *to)
{
  DWORD name_bytes = wcslen (to) * sizeof (WCHAR);
  DWORD size = sizeof (Renaming) + name_bytes + sizeof (WCHAR);
  g_autofree Renaming *renaming = g_malloc0 (size);
  HANDLE file = CreateFileW (from, DELETE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                             NULL, OPEN_EXISTING, FILE_FLAG_WRITE_THROUGH, NULL);
  gboolean renamed;

  if (file == INVALID_HANDLE_VALUE)
    return FALSE;
  renaming->flags = RENAME_REPLACES | RENAME_AS_POSIX;
  renaming->name_bytes = name_bytes;
  memcpy (renaming->name, to, name_bytes);
  renamed = SetFileInformationByHandle (file, RENAME_WITH_FLAGS, renaming, size);
  CloseHandle (file);
  return renamed;
}

int
kge_platform_rename (const char *from, const char *to)
{
  g_autofree WCHAR *wide_from = g_utf8_to_utf16 (from, -1, NULL, NULL, NULL);
  g_autofree WCHAR *wide_to = g_utf8_to_utf16 (to, -1, NULL, NULL, NULL);

  if (wide_from == NULL || wide_to == NULL)
    return UV_ECHARSET;
  for (int attempt = 1;; attempt++)
    {
      DWORD cause;

      if (MoveFileExW (wide_from, wide_to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return 0;
      cause = GetLastError ();
      if ((cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION)
          || attempt == RENAME_ATTEMPTS)
        return uv_translate_sys_error (cause);
      if (rename_over_open_file (wide_from, wide_to))
        return 0;
      Sleep (RENAME_PAUSE_MS);
    }
}

/* Only NTFS flushes a folder, and only for one who may write to it. Renames are written through
 * in any case, so a refusal is no failure. */
int
kge_platform_sync_folder (const char *path)
{
  int folder = open_with (path, UV_FS_O_RDWR);
  int result = folder;
  uv_fs_t request;

  if (folder >= 0)
    {
      result = kge_fs_finish (&request, uv_fs_fsync (NULL, &request, folder, NULL));
      kge_fs_finish (&request, uv_fs_close (NULL, &request, folder, NULL));
    }
  return result == UV_EIO || result == UV_ENOSPC || result == UV_ENOENT ? result : 0;
}

/* Windows has no such limit on sockets. */
void
kge_raise_file_limit (void)
{
}

gboolean
kge_platform_is_short_of_files (uv_os_sock_t socket)
{
  return FALSE;
}

void
kge_platform_detach_thread (uv_thread_t thread)
{
  CloseHandle (thread);
}
