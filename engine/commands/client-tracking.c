#include "commands/client-tracking.h"

#include "commands/arguments.h"
#include "server/tracking.h"

/* In the order of KgeTrackFlags's bits. */
#define OPTION_NAMES "bcast optin optout noloop"
#define OPT_MODES (KGE_TRACK_OPT_IN | KGE_TRACK_OPT_OUT)

typedef struct
{
  guint flags;
  gint64 redirect;
  GArray *prefixes;
} Options;

static gboolean
parse_options (KgeCall *call, Options *options)
{
  for (int i = 3; i < call->argc; i++)
    {
      int index = kge_choice_index (OPTION_NAMES, call->argv[i]);

      if (index >= 0)
        options->flags |= 1u << index;
      else if (i + 1 < call->argc && kge_argument_is (call, i, "prefix"))
        g_array_append_vals (options->prefixes, &call->argv[++i], 1);
      else if (i + 1 == call->argc || !kge_argument_is (call, i, "redirect"))
        return kge_reply_syntax_error (call);
      else if (options->redirect != 0)
        return kge_reply_error (call, "ERR A client can only redirect to a single other client");
      else if (!kge_argument_integer (call, ++i, &options->redirect))
        return FALSE;
      else if (kge_clients_find (call->server, options->redirect) == NULL)
        return kge_reply_error (call, "ERR The client ID you want redirect to does not exist");
    }
  return options->prefixes->len == 0 || kge_arguments_can_be_kept (call);
}

static gboolean
check_apart (KgeCall *call, KgeSlice prefix, KgeSlice other, const char *whose)
{
  return (!kge_slice_has_prefix (prefix, other) && !kge_slice_has_prefix (other, prefix))
         || kge_reply_error (call,
                             "ERR Prefix '%.*s' overlaps with %s prefix '%.*s'. Prefixes for a "
                             "single client must not overlap.",
                             KGE_PRINT (prefix), whose, KGE_PRINT (other));
}

static gboolean
check_prefixes (KgeCall *call, const GArray *prefixes)
{
  const KgeTracker *tracker = call->client->tracker;
  const KgeSlice *given = (const KgeSlice *) prefixes->data;

  for (guint i = 0; i < prefixes->len; i++)
    {
      for (guint j = 0; tracker != NULL && j < tracker->prefixes->len; j++)
        if (!check_apart (call, given[i], *((KgePrefix *) tracker->prefixes->pdata[j])->text,
                          "an existing"))
          return FALSE;
      for (guint j = i + 1; j < prefixes->len; j++)
        if (!check_apart (call, given[i], given[j], "another provided"))
          return FALSE;
    }
  return TRUE;
}

static const char *
find_conflict (const KgeTracker *tracker, const Options *options)
{
  guint flags = options->flags;

  if (!(flags & KGE_TRACK_BROADCAST) && options->prefixes->len > 0)
    return "PREFIX option requires BCAST mode to be enabled";
  if (tracker != NULL && (tracker->flags ^ flags) & KGE_TRACK_BROADCAST)
    return "You can't switch BCAST mode on/off before disabling tracking for this client, and then "
           "re-enabling it with a different mode.";
  if (flags & KGE_TRACK_BROADCAST && flags & OPT_MODES)
    return "OPTIN and OPTOUT are not compatible with BCAST";
  if ((flags & OPT_MODES) == OPT_MODES)
    return "You can't use both OPTIN and OPTOUT";
  if (tracker != NULL && ((tracker->flags | flags) & OPT_MODES) == OPT_MODES)
    return "You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then "
           "re-enabling it with a different mode.";
  return NULL;
}

void
kge_cmd_client_tracking (KgeCall *call)
{
  g_autoptr (GArray) prefixes = g_array_new (FALSE, FALSE, sizeof (KgeSlice));
  Options options = { .prefixes = prefixes };
  const char *conflict;

  if (!parse_options (call, &options))
    return;
  if (kge_argument_is (call, 2, "off"))
    kge_tracking_disable (call->client);
  else if (!kge_argument_is (call, 2, "on"))
    kge_reply_syntax_error (call);
  else if ((conflict = find_conflict (call->client->tracker, &options)) != NULL)
    kge_reply_error (call, "ERR %s", conflict);
  else if (check_prefixes (call, prefixes))
    {
      kge_tracking_enable (call->client, options.flags, options.redirect);
      if (options.flags & KGE_TRACK_BROADCAST && prefixes->len == 0)
        kge_tracking_add_prefix (call->client, KGE_LITERAL (""));
      for (guint i = 0; i < prefixes->len; i++)
        kge_tracking_add_prefix (call->client, g_array_index (prefixes, KgeSlice, i));
    }
  if (!call->failed)
    kge_reply_ok (call);
}

void
kge_cmd_client_caching (KgeCall *call)
{
  KgeTracker *tracker = call->client->tracker;
  int answer = kge_choice_index ("no yes", call->argv[2]);

  if (tracker == NULL)
    kge_reply_error (call, "ERR CLIENT CACHING can be called only when the client is in tracking "
                           "mode with OPTIN or OPTOUT mode enabled");
  else if (answer < 0)
    kge_reply_syntax_error (call);
  else if (!(tracker->flags & (answer ? KGE_TRACK_OPT_IN : KGE_TRACK_OPT_OUT)))
    kge_reply_error (call,
                     "ERR CLIENT CACHING %s is only valid when tracking is enabled in %s mode.",
                     answer ? "YES" : "NO", answer ? "OPTIN" : "OPTOUT");
  else
    {
      tracker->flags |= KGE_TRACK_CACHING | KGE_TRACK_JUST_SET;
      kge_reply_ok (call);
    }
}

void
kge_cmd_client_getredir (KgeCall *call)
{
  const KgeTracker *tracker = call->client->tracker;

  kge_reply_integer (call, tracker != NULL ? (gint64) tracker->redirect : -1);
}

void
kge_cmd_client_trackinginfo (KgeCall *call)
{
  const KgeTracker *tracker = call->client->tracker;
  guint flags = tracker != NULL ? tracker->flags : 0;
  const struct
  {
    guint flag;
    const char *name;
  } names[] = {
    { KGE_TRACK_BROADCAST, "bcast" },
    { KGE_TRACK_OPT_IN, "optin" },
    { KGE_TRACK_OPT_OUT, "optout" },
    { KGE_TRACK_CACHING, flags & KGE_TRACK_OPT_IN ? "caching-yes" : "caching-no" },
    { KGE_TRACK_NO_LOOP, "noloop" },
    { KGE_TRACK_BROKEN_REDIRECT, "broken_redirect" },
  };

  kge_reply_map (call, 3);
  kge_reply_text (call, "flags");
  kge_reply_set (call, 1 + __builtin_popcount (flags & ~KGE_TRACK_JUST_SET));
  kge_reply_text (call, tracker != NULL ? "on" : "off");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (flags & names[i].flag)
      kge_reply_text (call, names[i].name);
  kge_reply_text (call, "redirect");
  kge_cmd_client_getredir (call);
  kge_reply_text (call, "prefixes");
  kge_reply_array (call, tracker != NULL ? tracker->prefixes->len : 0);
  for (guint i = 0; tracker != NULL && i < tracker->prefixes->len; i++)
    kge_reply_bulk (call, *((KgePrefix *) tracker->prefixes->pdata[i])->text);
}
