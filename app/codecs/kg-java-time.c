#include "kg-java.h"

#include "kg-scalar.h"

typedef enum
{
  DURATION = 1,
  INSTANT,
  LOCAL_DATE,
  LOCAL_TIME,
  LOCAL_DATE_TIME,
  ZONED_DATE_TIME,
  ZONE_REGION,
  ZONE_OFFSET,
  OFFSET_TIME,
  OFFSET_DATE_TIME,
  YEAR,
  YEAR_MONTH,
  MONTH_DAY,
  PERIOD,
} Type;

#define OFFSET_IN_SECONDS 127
#define QUARTER_HOUR 900

static const char *const names[] = {
  NULL,
  "java.time.Duration",
  "java.time.Instant",
  "java.time.LocalDate",
  "java.time.LocalTime",
  "java.time.LocalDateTime",
  "java.time.ZonedDateTime",
  "java.time.ZoneRegion",
  "java.time.ZoneOffset",
  "java.time.OffsetTime",
  "java.time.OffsetDateTime",
  "java.time.Year",
  "java.time.YearMonth",
  "java.time.MonthDay",
  "java.time.Period",
};

guint
kg_java_time_find (const char *class_name)
{
  for (guint type = DURATION; type <= PERIOD; type++)
    if (g_str_equal (class_name, names[type]))
      return type;
  return 0;
}

const char *
kg_java_time_get_name (guint type)
{
  return type <= PERIOD ? names[type] : NULL;
}

static void
read_offset (KgScanner *scanner, GString *out)
{
  int quarters = kg_scanner_signed (scanner, 1);

  kg_scalar_append_offset (out, quarters == OFFSET_IN_SECONDS ? kg_scanner_signed (scanner, 4)
                                                              : quarters * QUARTER_HOUR);
}

/* The last of hour, minute and second that is written is complemented, unless nanoseconds follow.
 */
static void
read_time (KgScanner *scanner, const KgJavaTimeWire *wire, GString *out)
{
  int parts[3] = { 0 };
  gboolean more = TRUE;

  for (int i = 0; i < 3 && more; i++)
    {
      parts[i] = kg_scanner_signed (scanner, 1);
      more = parts[i] >= 0;
      parts[i] = more ? parts[i] : ~parts[i];
    }
  kg_scalar_append_time (out, parts[0], parts[1], parts[2], more ? wire->read_int (scanner) : 0);
}

static void
read_calendar (KgScanner *scanner, const KgJavaTimeWire *wire, Type type, GString *out)
{
  if (type == MONTH_DAY)
    g_string_append_c (out, '-');
  else
    g_string_append_printf (out, "%04d", wire->read_int (scanner));
  if (type != YEAR)
    g_string_append_printf (out, "-%02d", (int) kg_scanner_signed (scanner, 1));
  if (type != YEAR && type != YEAR_MONTH)
    g_string_append_printf (out, "-%02d", (int) kg_scanner_signed (scanner, 1));
}

void
kg_java_time_read (KgScanner *scanner, const KgJavaTimeWire *wire, guint type, GString *out)
{
  gboolean has_both =
      type == LOCAL_DATE_TIME || type == ZONED_DATE_TIME || type == OFFSET_DATE_TIME;

  if (type == DURATION || type == INSTANT)
    {
      gint64 seconds = wire->read_seconds (scanner, type == INSTANT);

      (type == INSTANT ? kg_scalar_append_instant
                       : kg_scalar_append_duration) (out, seconds, wire->read_int (scanner));
    }
  for (const char *unit = "YMD"; type == PERIOD && *unit != '\0'; unit++)
    g_string_append_printf (out, "%s%d%c", *unit == 'Y' ? "P" : "", wire->read_int (scanner),
                            *unit);

  if (has_both || type == LOCAL_DATE || type == YEAR || type == YEAR_MONTH || type == MONTH_DAY)
    read_calendar (scanner, wire, type, out);
  if (has_both)
    g_string_append_c (out, 'T');
  if (has_both || type == LOCAL_TIME || type == OFFSET_TIME)
    read_time (scanner, wire, out);
  if (type == ZONE_OFFSET || type == OFFSET_TIME || type == OFFSET_DATE_TIME
      || (type == ZONED_DATE_TIME && wire->zoned_has_offset))
    read_offset (scanner, out);

  if (type == ZONE_REGION)
    wire->append_zone (scanner, out);
  if (type != ZONED_DATE_TIME)
    return;
  g_string_append_c (out, '[');
  if (wire->zoned_has_offset && kg_scanner_big_endian (scanner, 1) == ZONE_OFFSET)
    read_offset (scanner, out);
  else
    wire->append_zone (scanner, out);
  g_string_append_c (out, ']');
}

static gint32
read_jdk_int (KgScanner *scanner)
{
  return kg_scanner_signed (scanner, 4);
}

static gint64
read_jdk_seconds (KgScanner *scanner, gboolean of_instant)
{
  return kg_scanner_signed (scanner, 8);
}

static void
append_jdk_zone (KgScanner *scanner, GString *out)
{
  gsize length = kg_scanner_big_endian (scanner, 2);
  const guint8 *name = kg_scanner_take (scanner, length);

  if (name != NULL)
    g_string_append_len (out, (const char *) name, length);
}

const KgJavaTimeWire kg_java_time_jdk_wire = { read_jdk_int, read_jdk_seconds, append_jdk_zone,
                                               TRUE };
