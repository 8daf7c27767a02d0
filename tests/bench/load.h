/* Loads a server from many connections, and reads what that costs its process. The server has the
 * first core to itself, and the load the second. */

#pragma once

#include "base/buffer.h"
#include "server-process.h"

#define LOAD_MOST_SERVERS 8

/* Commands in RESP, in groups that are sent whole. */
typedef struct
{
  KgeBuffer bytes;
  GArray *ends;   /* Of each group, as gsize. */
  guint commands; /* In one group. */
} Requests;

Requests requests_new (void);

/* @line has words and quotes as in redis-cli. */
void requests_add (Requests *requests, const char *line);
void requests_end_group (Requests *requests, guint commands);
void requests_clear (Requests *requests);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Requests, requests_clear)

typedef struct LoadClient LoadClient;

typedef struct
{
  Server *server;
  LoadClient *clients;
  int client_count;
  int active_count; /* How many of them send. */
  int poller;
  GPtrArray *bystanders; /* Of LoadClient. */
  Server *replica;
  gsize next; /* The group to send next. */
  gsize received;
} Load;

void load_start (Load *load, const char *program, int client_count);
void load_stop (Load *load);

/* Each of @requests' groups is sent on a new connection, which then reads all that it is sent. */
void load_add_bystanders (Load *load, const Requests *requests);

/* It runs on the load's core. */
void load_add_replica (Load *load);

/* Kills the server and starts it again, after which the load can only be stopped. */
void load_restart (Load *load);

/* Sends the first @count groups, with @depth in flight on each connection. Returns the server's
 * processor time for a command, in nanoseconds. An error reply is fatal. */
double load_send (Load *load, const Requests *requests, guint depth, gsize count);

/* Loads the servers in turn for @milliseconds, @rounds times, and gives each one's median cost. */
void loads_compare (Load *loads,
                    int count,
                    const Requests *requests,
                    guint depth,
                    int rounds,
                    int milliseconds,
                    double *costs);

/* Leaves the servers' programs in @argv and returns their number, or prints the usage and exits. */
int loads_parse_options (const GOptionEntry *entries, int *argc, char ***argv);

/* In nanoseconds, over all threads. */
double process_time (const Server *server);

/* Resident mebibytes, with what a forked child no longer shares. */
double process_memory (const Server *server);

double milliseconds_since (gint64 start);

/* Sorts @values. */
double median_of (double *values, gsize count);

/* The least of the peers' @costs, which follow the first server's, over the first server's. */
double ratio_to_best_peer (const double *costs, int count);
