#include "persist/manifest.h"

#include "base/number.h"
#include "base/words.h"
#include "keyglass-engine.h"

#define MAX_MANIFEST_SIZE (4 * 1024 * 1024)

typedef struct
{
  const char *name;
  guint64 sequence;
  char kind;
} Line;

static Line
read_pairs (const KgeSlice *words, gsize count)
{
  Line line = { 0 };

  for (gsize i = 0; i + 1 < count; i += 2)
    if (kge_slice_is (words[i], "file"))
      line.name = words[i + 1].data;
    else if (kge_slice_is (words[i], "seq") && !kge_parse_unsigned (words[i + 1], &line.sequence))
      line.sequence = 0;
    else if (kge_slice_is (words[i], "type"))
      line.kind = words[i + 1].data[0];
  return line;
}

/* Returns what is wrong with the line, or NULL. */
static const char *
add_line (KgeManifest *manifest, KgeSlice text, gboolean *has_base)
{
  gsize count = 0;
  g_autofree KgeSlice *words = kge_split_words (text, &count);
  Line line;

  if (words == NULL)
    return "a quote is not closed";
  if (count == 0)
    return NULL;
  line = read_pairs (words, count);
  if (line.name == NULL || line.sequence == 0 || line.sequence > G_MAXINT64 || count % 2 != 0)
    return "a line lacks its file, seq or type";
  if (strpbrk (line.name, "/\\") != NULL)
    return "a file is named with a path";
  if (line.kind != 'b' && line.kind != 'i' && line.kind != 'h')
    return "a file has an unknown type";
  if (line.kind == 'b' && *has_base)
    return "there are two base files";
  if (line.kind != 'h'
      && g_ptr_array_find_with_equal_func (manifest->names, line.name, g_str_equal, NULL))
    return "a file is listed twice";

  if (line.kind != 'h')
    g_ptr_array_insert (manifest->names, line.kind == 'b' ? 0 : -1, g_strdup (line.name));
  *has_base |= line.kind == 'b';
  manifest->has_increment |= line.kind == 'i';
  manifest->sequence = MAX (manifest->sequence, line.sequence);
  return NULL;
}

static const char *
parse (KgeManifest *manifest, KgeSlice text, gsize *offset)
{
  gboolean has_base = FALSE;

  while (*offset < text.length)
    {
      const char *start = text.data + *offset;
      const char *end = memchr (start, '\n', text.length - *offset);
      gsize length = end != NULL ? (gsize) (end - start) : text.length - *offset;
      const char *fault =
          *start == '#' ? NULL : add_line (manifest, KGE_SLICE (start, length), &has_base);

      if (fault != NULL)
        return fault;
      *offset += length + 1;
    }
  *offset = 0;
  return manifest->names->len == 0 ? "it lists no file" : NULL;
}

gboolean
kge_manifest_load (KgeManifest *manifest, const KgeDisk *disk, const char *path, GError **error)
{
  g_auto (KgeFile) file = { 0 };
  g_autofree char *text = NULL;
  const char *fault = "it is too large";
  gsize offset = 0;

  *manifest = (KgeManifest){ g_ptr_array_new_with_free_func (g_free) };
  if (!kge_file_open (&file, disk, path, KGE_FILE_READ, error))
    return FALSE;
  if (file.size <= MAX_MANIFEST_SIZE)
    {
      text = g_malloc (file.size + 1);
      if (!kge_file_read (&file, 0, text, file.size, error))
        return FALSE;
      fault = parse (manifest, KGE_SLICE (text, file.size), &offset);
    }
  if (fault != NULL)
    kge_file_set_error (&file, offset, KGE_ERROR_DAMAGED_DATA, fault, error);
  return fault == NULL;
}

void
kge_manifest_clear (KgeManifest *manifest)
{
  g_clear_pointer (&manifest->names, g_ptr_array_unref);
}

char *
kge_manifest_base_name (const char *stem, guint64 sequence)
{
  return g_strdup_printf ("%s.%" G_GUINT64_FORMAT ".base.rdb", stem, sequence);
}

char *
kge_manifest_increment_name (const char *stem, guint64 sequence)
{
  return g_strdup_printf ("%s.%" G_GUINT64_FORMAT ".incr.aof", stem, sequence);
}

static void
append_line (GString *text, const char *name, guint64 sequence, char kind)
{
  g_string_append (text, "file ");
  if (strpbrk (name, " \t\r\n\"'") != NULL)
    kge_append_quoted (text, kge_slice_of (name));
  else
    g_string_append (text, name);
  g_string_append_printf (text, " seq %" G_GUINT64_FORMAT " type %c\n", sequence, kind);
}

char *
kge_manifest_format (const char *stem, guint64 sequence)
{
  g_autofree char *base = kge_manifest_base_name (stem, sequence);
  g_autofree char *increment = kge_manifest_increment_name (stem, sequence);
  GString *text = g_string_new (NULL);

  append_line (text, base, sequence, 'b');
  append_line (text, increment, sequence, 'i');
  return g_string_free (text, FALSE);
}

guint64
kge_manifest_sequence_of (const char *name, const char *stem)
{
  static const char *const endings[] = { ".base.rdb", ".base.aof", ".incr.aof", NULL };
  guint64 sequence;
  char *ending;

  if (!g_str_has_prefix (name, stem) || name[strlen (stem)] != '.')
    return 0;
  sequence = g_ascii_strtoull (name + strlen (stem) + 1, &ending, 10);
  return sequence <= G_MAXINT64 && g_strv_contains (endings, ending) ? sequence : 0;
}
