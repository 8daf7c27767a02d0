/* A socket that the server's loop watches. */

#pragma once

#include "net/socket.h"

typedef struct KgeServer KgeServer;
typedef struct KgeClient KgeClient;
typedef struct KgeLink KgeLink;

/* @events holds UV_READABLE and UV_WRITABLE; a failed socket reports both. */
typedef void (*KgeLinkFunc) (KgeLink *link, int events);

struct KgeLink
{
  uv_poll_t poll;
  uv_os_sock_t socket;
  int events;
  KgeLinkFunc ready;
  void *owner;
};

/* Takes @socket. Returns NULL, having closed it, if the loop cannot watch it. */
KgeLink *kge_link_new (KgeServer *server, uv_os_sock_t socket, KgeLinkFunc ready, void *owner);

void kge_link_watch (KgeLink *link, int events);

/* Calls `ready` if the socket is, for when the loop cannot run. */
void kge_link_check (KgeLink *link);

/* Closes the socket. `ready` is not called again. */
void kge_link_free (KgeLink *link);

/* Makes @link, which the client then owns, carry its commands and replies. */
void kge_client_attach (KgeClient *client, KgeLink *link);

/* Sends as much of the client's output as its socket takes, and watches for room for the rest. */
void kge_client_send (KgeClient *client);

/* Adds @bytes to the output, and schedules it. Many leave at once instead, if nothing is ahead. */
void kge_client_write (KgeClient *client, KgeSlice bytes);
