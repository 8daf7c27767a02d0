#include "kg-role.h"

#include "kg-bytes.h"
#include "kg-label.h"
#include "kg-units.h"

#include <glib/gi18n.h>

#define LABEL_LENGTH 60
#define UUID_LENGTH 36
#define CACHE_HEADER 16
#define DUE_TIMES "redisson_delay_queue_timeout:"
#define ARRIVALS "redisson_delay_queue:"

/* The lengths of Lua's struct.pack: eight bytes, or four on a 32-bit server, little-endian. */
static guint64
read_little_endian (const guint8 *data, gsize size)
{
  guint64 number = 0;

  while (size-- > 0)
    number = number << 8 | data[size];
  return number;
}

static gboolean
length_fits (const guint8 *start, gsize held, gsize size, gsize offset)
{
  return held >= offset + 8 && read_little_endian (start + offset, 8) == size - offset - 8;
}

gsize
kg_role_measure_header (const KgRole *role, const void *start, gsize held, gsize size)
{
  const guint8 *data = start;

  if (role == NULL || held == 0 || role->wrapping == KG_WRAPPING_NONE)
    return 0;
  if (role->wrapping == KG_WRAPPING_PERMITS)
    return size == data[0] + 5U ? size - 4 : 0;

  /* Newer versions give a queued value an ID of counted bytes, and older ones a double. */
  if (role->wrapping == KG_WRAPPING_QUEUED_VALUE && length_fits (data, held, size, data[0] + 1))
    return data[0] + 9;
  return length_fits (data, held, size, 8) ? CACHE_HEADER : 0;
}

static gsize
measure_header (const KgRole *role, GBytes *start, gsize size)
{
  return kg_role_measure_header (role, g_bytes_get_data (start, NULL), g_bytes_get_size (start),
                                 size);
}

GBytes *
kg_role_unwrap (const KgRole *role, GBytes *start, gsize size)
{
  gsize header = measure_header (role, start, size);

  if (header == 0)
    return g_bytes_ref (start);
  if (role->wrapping == KG_WRAPPING_PERMITS)
    return kg_bytes_from_integer (
        read_little_endian ((const guint8 *) g_bytes_get_data (start, NULL) + header, 4));
  return g_bytes_new_from_bytes (start, header, g_bytes_get_size (start) - header);
}

GBytes *
kg_role_wrap (const KgRole *role, GBytes *stored, GBytes *value)
{
  guint64 length = GUINT64_TO_LE (g_bytes_get_size (value));
  const char no_idle_time[8] = { 0 };
  GString *wrapped;

  if (role == NULL || role->wrapping != KG_WRAPPING_CACHE_VALUE
      || (stored != NULL && measure_header (role, stored, g_bytes_get_size (stored)) == 0))
    return g_bytes_ref (value);

  wrapped = g_string_new_len (stored != NULL ? g_bytes_get_data (stored, NULL) : no_idle_time, 8);
  g_string_append_len (wrapped, (const char *) &length, sizeof length);
  g_string_append_len (wrapped, g_bytes_get_data (value, NULL), g_bytes_get_size (value));
  return g_string_free_to_bytes (wrapped);
}

GBytes *
kg_role_dup_deadline_key (const KgRole *role, GBytes *key)
{
  gboolean tagged = kg_bytes_contain_text (key, "{");
  GString *name;

  if (role == NULL || role->wrapping != KG_WRAPPING_CACHE_VALUE)
    return NULL;

  name = g_string_new (tagged ? "redisson__timeout__set:" : "redisson__timeout__set:{");
  g_string_append_len (name, g_bytes_get_data (key, NULL), g_bytes_get_size (key));
  return g_string_free_to_bytes (g_string_append (name, tagged ? "" : "}"));
}

GBytes *
kg_role_dup_twin_key (const KgRole *role, KgKind kind, GBytes *key)
{
  gboolean is_list = kind == KG_KIND_LIST;
  GString *name;

  if (role == NULL || role->wrapping != KG_WRAPPING_QUEUED_VALUE)
    return NULL;

  name = g_string_new_len (g_bytes_get_data (key, NULL), g_bytes_get_size (key));
  if (g_string_replace (name, is_list ? ARRIVALS : DUE_TIMES, is_list ? DUE_TIMES : ARRIVALS, 1)
      > 0)
    return g_string_free_to_bytes (name);
  g_string_free (name, TRUE);
  return NULL;
}

void
kg_facts_add_text (GArray *facts, const char *label, char *text)
{
  g_array_append_val (facts, ((KgFact){ label, text, 0 }));
}

static void
add_time (GArray *facts, const char *label, gint64 time)
{
  if (time > 0)
    g_array_append_val (facts, ((KgFact){ label, NULL, time }));
}

/* Borrowed from @rows. */
static KgElement *
peek_row (GListModel *rows, guint position)
{
  g_autoptr (KgElement) row = g_list_model_get_item (rows, position);

  return row;
}

static GBytes *
find_value (GListModel *rows, const char *name)
{
  KgElement *row;

  for (guint i = 0; (row = peek_row (rows, i)) != NULL; i++)
    if (kg_bytes_is_text (row->name, name))
      return row->value;
  return NULL;
}

/* Decimal text, or a JDK-serialised Long or Integer, which ends with its value. */
static gint64
find_number (GListModel *rows, const char *name)
{
  GBytes *value = find_value (rows, name);
  gsize size = kg_bytes_get_size (value);
  const char *end = size > 0 ? (const char *) g_bytes_get_data (value, NULL) + size : NULL;
  gint64 wide;
  gint32 narrow;

  if (kg_bytes_contain_text (value, "java.lang.Long"))
    return GINT64_FROM_BE (*(gint64 *) memcpy (&wide, end - sizeof wide, sizeof wide));
  if (kg_bytes_contain_text (value, "java.lang.Integer"))
    return GINT32_FROM_BE (*(gint32 *) memcpy (&narrow, end - sizeof narrow, sizeof narrow));
  return kg_bytes_to_integer (value);
}

static void
add_value (GArray *facts, const char *label, GListModel *rows, const char *name)
{
  GBytes *value = find_value (rows, name);

  if (value != NULL)
    kg_facts_add_text (facts, label,
                       kg_label_preview (g_bytes_get_data (value, NULL), g_bytes_get_size (value),
                                         LABEL_LENGTH, NULL));
}

static void
add_key_deadline (GArray *facts, const char *label, KgKey *key)
{
  if (kg_key_get_ttl (key) >= 0)
    add_time (facts, label, g_get_real_time () / 1000 + kg_key_get_ttl (key));
  else
    kg_facts_add_text (facts, label, g_strdup (_ ("Never")));
}

/* "CLIENT-UUID:THREAD", and ":write" after it for the writer of a read-write lock. */
static gboolean
is_holder (GBytes *name)
{
  gsize size;
  const char *data = g_bytes_get_data (name, &size);
  g_autofree char *uuid = size > UUID_LENGTH + 1 ? g_strndup (data, UUID_LENGTH) : NULL;

  return uuid != NULL && data[UUID_LENGTH] == ':' && g_ascii_isdigit (data[UUID_LENGTH + 1])
         && g_uuid_string_is_valid (uuid);
}

static void
describe_lock (KgKey *key, GListModel *rows, GArray *facts)
{
  KgElement *row;
  guint n_shown = 0;

  add_value (facts, _ ("Mode"), rows, "mode");
  for (guint i = 0; n_shown < 3 && (row = peek_row (rows, i)) != NULL; i++)
    if (is_holder (row->name))
      {
        g_autofree char *holder = kg_label_from_bytes (row->name, 100);

        holder[UUID_LENGTH] = '\0';
        holder[UUID_LENGTH + 1 + strspn (holder + UUID_LENGTH + 1, "0123456789")] = '\0';
        kg_facts_add_text (
            facts, _ ("Holder"),
            g_strdup_printf (_ ("Thread %s of client %.8s"), holder + UUID_LENGTH + 1, holder));
        kg_facts_add_text (facts, _ ("Hold Count"), kg_label_from_bytes (row->value, LABEL_LENGTH));
        n_shown++;
      }
  add_key_deadline (facts, _ ("Lease Ends"), key);
}

static void
describe_session (KgKey *key, GListModel *rows, GArray *facts)
{
  gint64 used = find_number (rows, "lastAccessedTime");
  gint64 timeout = find_number (rows, "maxInactiveInterval");
  guint n_attributes = 0;
  KgElement *row;

  for (guint i = 0; (row = peek_row (rows, i)) != NULL; i++)
    n_attributes += kg_bytes_contain_text (row->name, "sessionAttr:") && row->size > 0;

  add_value (facts, _ ("User"), rows,
             "sessionAttr:org.springframework.session.FindByIndexNameSessionRepository."
             "PRINCIPAL_NAME_INDEX_NAME");
  kg_facts_add_text (facts, _ ("Attributes"), g_strdup_printf ("%u", n_attributes));
  add_time (facts, _ ("Created"), find_number (rows, "creationTime"));
  add_time (facts, _ ("Last Used"), used);
  if (timeout < 0)
    kg_facts_add_text (facts, _ ("Expires"), g_strdup (_ ("Never")));
  else if (timeout <= G_MAXINT32 && kg_time_is_plausible (used))
    {
      gint64 end = used + timeout * 1000;

      add_time (facts, end > g_get_real_time () / 1000 ? _ ("Expires") : _ ("Expired"), end);
    }
}

static void
describe_session_marker (KgKey *key, GListModel *rows, GArray *facts)
{
  add_key_deadline (facts, _ ("Session Ends"), key);
}

static void
describe_expirations (KgKey *key, GListModel *rows, GArray *facts)
{
  g_autofree char *name = kg_label_from_bytes (kg_key_get_name (key), 1000);
  const char *colon = strrchr (name, ':');

  add_time (facts, _ ("Due By"), colon != NULL ? g_ascii_strtoll (colon + 1, NULL, 10) : 0);
}

static void
describe_delayed_queue (KgKey *key, GListModel *rows, GArray *facts)
{
  g_autofree char *name = kg_label_from_bytes (kg_key_get_name (key), 200);
  const char *queue = strchr (name, ':') != NULL ? strchr (name, ':') + 1 : name;
  gsize braces = queue[0] == '{' && g_str_has_suffix (queue, "}");
  KgElement *first = peek_row (rows, 0), *second = peek_row (rows, 1);

  kg_facts_add_text (facts, _ ("Delivers To"),
                     g_strndup (queue + braces, strlen (queue) - 2 * braces));
  if (first != NULL && first->name != NULL
      && (second == NULL
          || kg_bytes_to_integer (first->value) <= kg_bytes_to_integer (second->value)))
    add_time (facts, _ ("Next Due"), kg_bytes_to_integer (first->value));
}

static void
describe_rate_limiter (KgKey *key, GListModel *rows, GArray *facts)
{
  g_autofree char *interval = kg_duration_format (find_number (rows, "interval"));

  add_value (facts, _ ("Permits"), rows, "rate");
  kg_facts_add_text (facts, _ ("Every"), g_steal_pointer (&interval));
  kg_facts_add_text (
      facts, _ ("Counted For"),
      g_strdup (find_number (rows, "type") == 0 ? _ ("All clients together") : _ ("Each client")));
}

static void
describe_bloom_filter (KgKey *key, GListModel *rows, GArray *facts)
{
  add_value (facts, _ ("Expected Elements"), rows, "expectedInsertions");
  add_value (facts, _ ("False Positive Rate"), rows, "falseProbability");
  add_value (facts, _ ("Bits"), rows, "size");
}

static void
describe_unlock (KgKey *key, GListModel *rows, GArray *facts)
{
  kg_facts_add_text (facts, _ ("If 1"), g_strdup (_ ("The lock was freed")));
  kg_facts_add_text (facts, _ ("If 0"), g_strdup (_ ("Its holder had taken it more than once")));
}

static gboolean
looks_like_lock (KgElement *row)
{
  return (is_holder (row->name) && kg_bytes_to_integer (row->value) > 0)
         || kg_bytes_is_text (row->name, "mode");
}

static gboolean
is_lock (GPtrArray *rows)
{
  for (guint i = 0; i < rows->len; i++)
    if (!looks_like_lock (rows->pdata[i]))
      return FALSE;
  return rows->len > 1 || is_holder (((KgElement *) rows->pdata[0])->name);
}

static gboolean
is_map_cache (GPtrArray *rows)
{
  gboolean any_value = FALSE;

  for (guint i = 0; i < rows->len; i++)
    {
      KgElement *row = rows->pdata[i];

      if (measure_header (&(KgRole){ .wrapping = KG_WRAPPING_CACHE_VALUE }, row->value, row->size)
          == 0)
        return FALSE;
      any_value |= row->size > CACHE_HEADER;
    }
  return any_value;
}

typedef struct
{
  KgKind kind;
  const char *in_name;
  const char *fields[3];
  gboolean (*test) (GPtrArray *rows);
  KgRole role;
} Sign;

/* clang-format off */
static const Sign signs[] = {
  { KG_KIND_HASH, .test = is_lock,
    .role = { N_("Redisson lock"), N_("Holder"), N_("Hold Count"), .describe = describe_lock } },
  { KG_KIND_HASH, .test = is_map_cache,
    .role = { N_("Redisson map cache"), N_("Key"), NULL, KG_WRAPPING_CACHE_VALUE, TRUE } },
  { KG_KIND_HASH, .fields = { "creationTime", "lastAccessedTime", "maxInactiveInterval" },
    .role = { N_("Spring session"), .describe = describe_session } },
  { KG_KIND_HASH, .fields = { "rate", "interval", "type" },
    .role = { N_("Redisson rate limiter"), .describe = describe_rate_limiter } },
  { KG_KIND_HASH, .fields = { "hashIterations", "expectedInsertions", "falseProbability" },
    .role = { N_("Settings of a Redisson Bloom filter"), .describe = describe_bloom_filter } },
  { KG_KIND_HASH, "}:redisson_options", .role = { N_("Settings of a Redisson map cache") } },
  { KG_KIND_ZSET, DUE_TIMES,
    .role = { N_("Redisson delayed queue"), N_("Message"), N_("Due"), KG_WRAPPING_QUEUED_VALUE,
              TRUE, describe_delayed_queue } },
  { KG_KIND_LIST, ARRIVALS,
    .role = { N_("Redisson delayed queue, in order of arrival"), NULL, N_("Message"),
              KG_WRAPPING_QUEUED_VALUE, TRUE, describe_delayed_queue } },
  { KG_KIND_ZSET, "redisson__timeout__set:",
    .role = { N_("Expiry times of a Redisson map cache"), N_("Key"), N_("Expires"),
              .fixed_names = TRUE } },
  { KG_KIND_ZSET, "redisson__idle__set:",
    .role = { N_("Idle limits of a Redisson map cache"), N_("Key"), N_("Expires"),
              .fixed_names = TRUE } },
  { KG_KIND_ZSET, "}:permits",
    .role = { N_("Permits taken from a Redisson rate limiter"), N_("Permits"), N_("Taken"),
              KG_WRAPPING_PERMITS, TRUE } },
  { KG_KIND_SET, "session:expirations:",
    .role = { N_("Spring sessions that expire within one minute"), N_("Session"),
              .describe = describe_expirations } },
  { KG_KIND_SET, ":index:org.springframework.session.",
    .role = { N_("Spring sessions of one user"), N_("Session") } },
  { KG_KIND_STRING, ":sessions:expires:",
    .role = { N_("Expiry marker of a Spring session"), .describe = describe_session_marker } },
  { KG_KIND_STRING, "redisson_unlock_latch:",
    .role = { N_("Outcome of a Redisson unlock"), .describe = describe_unlock } },
};
/* clang-format on */

static gboolean
has_field (GPtrArray *rows, const char *name)
{
  for (guint i = 0; i < rows->len; i++)
    if (kg_bytes_is_text (((KgElement *) rows->pdata[i])->name, name))
      return TRUE;
  return FALSE;
}

static gboolean
shows_sign (const Sign *sign, GBytes *key, GPtrArray *rows)
{
  if (sign->in_name != NULL)
    return kg_bytes_contain_text (key, sign->in_name);
  if (sign->test != NULL)
    return rows->len > 0 && sign->test (rows);
  return has_field (rows, sign->fields[0]) && has_field (rows, sign->fields[1])
         && has_field (rows, sign->fields[2]);
}

const KgRole *
kg_role_recognise (KgKind kind, GBytes *key, GPtrArray *rows)
{
  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (signs[i].kind == kind && shows_sign (&signs[i], key, rows))
      return &signs[i].role;
  return NULL;
}

static void
fact_clear (KgFact *fact)
{
  g_free (fact->text);
}

GArray *
kg_facts_new (void)
{
  GArray *facts = g_array_new (FALSE, FALSE, sizeof (KgFact));

  g_array_set_clear_func (facts, (GDestroyNotify) fact_clear);
  return facts;
}

GArray *
kg_role_describe (const KgRole *role, KgKey *key, GListModel *rows)
{
  GArray *facts = kg_facts_new ();

  if (role != NULL && role->describe != NULL)
    role->describe (key, rows, facts);
  return facts;
}
