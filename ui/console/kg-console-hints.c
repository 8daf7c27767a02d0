#include "console/kg-console-hints.h"

#include "kg-cancellable.h"
#include "kg-completion.h"
#include "widgets/kg-accessible.h"

#include <glib/gi18n.h>

#define KEY_SEARCH_DELAY_MS 150
#define MAX_LINE_LENGTH 4096
#define N_BUTTONS 6

struct _KgConsoleHints
{
  AdwBin parent_instance;

  GtkLabel *syntax;
  GtkLabel *summary;
  GtkWidget *buttons[N_BUTTONS]; /* a page of the words */

  char *line;
  KgCompletion *completion;
  int chosen; /* -1 until Tab is pressed */

  KgDatabase *database;
  GCancellable *cancellable; /* while keys are awaited */
  guint timer;
  gboolean choose_on_arrival;
};

G_DEFINE_FINAL_TYPE (KgConsoleHints, kg_console_hints, ADW_TYPE_BIN)

static int
get_page_start (KgConsoleHints *self)
{
  return MAX (self->chosen, 0) / N_BUTTONS * N_BUTTONS;
}

static void
show_words (KgConsoleHints *self)
{
  GPtrArray *words = self->completion->words;
  gboolean is_new =
      words->len > 1 || self->chosen >= 0
      || (words->len == 1 && !g_str_equal (words->pdata[0], self->line + self->completion->start));

  for (int i = 0; i < N_BUTTONS; i++)
    {
      int index = get_page_start (self) + i;
      gboolean exists = is_new && index < (int) words->len;

      gtk_widget_set_visible (self->buttons[i], exists);
      gtk_label_set_text (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (self->buttons[i]))),
                          exists ? words->pdata[index] : "");
      gtk_widget_set_css_classes (
          self->buttons[i],
          (const char *[]){ index == self->chosen ? "suggested-action" : NULL, NULL });
    }
  gtk_widget_set_visible (GTK_WIDGET (self->summary), !is_new);
}

static void
show_syntax (KgConsoleHints *self, const KgCompletion *completion)
{
  gboolean is_known = completion->command != NULL;
  g_autofree char *markup =
      is_known ? g_markup_printf_escaped ("<b>%s</b> %s", completion->command, completion->syntax)
               : g_strdup ("");

  gtk_label_set_markup (self->syntax, markup);
  gtk_widget_set_tooltip_markup (GTK_WIDGET (self->syntax), is_known ? markup : NULL);
  gtk_label_set_text (self->summary, is_known              ? completion->summary
                                     : *self->line == '\0' ? _ (
                                           "Tab completes, ↑ recalls, and Shift+Enter adds a line.")
                                                           : "");
}

/* The words stay as they are, so that Tab can go on through them. */
static void
choose (KgConsoleHints *self, int index)
{
  const char *word = self->completion->words->pdata[index];
  g_autofree char *line =
      g_strdup_printf ("%.*s%s", (int) self->completion->start, self->line, word);
  g_autoptr (KgCompletion) completed = kg_completion_new (line);

  self->chosen = index;
  show_words (self);
  show_syntax (self, completed);
  g_signal_emit_by_name (self, "chosen", line);
}

static void
clicked_cb (KgConsoleHints *self, GtkWidget *button)
{
  for (int i = 0; i < N_BUTTONS; i++)
    if (self->buttons[i] == button)
      choose (self, get_page_start (self) + i);
}

void
kg_console_hints_step (KgConsoleHints *self, gboolean backwards)
{
  int count = self->completion->words->len;

  if (count == 0)
    self->choose_on_arrival = self->cancellable != NULL;
  else
    choose (self, (backwards ? MAX (self->chosen, 0) + count - 1 : self->chosen + 1) % count);
}

static void
keys_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgConsoleHints) self = user_data;
  g_autoptr (GError) error = NULL;
  GPtrArray *keys = kg_completion_find_keys_finish (result, &error);

  if (kg_error_is_cancelled (error))
    return;
  g_clear_object (&self->cancellable);
  if (keys == NULL)
    return;
  g_ptr_array_extend_and_steal (self->completion->words, keys);
  show_words (self);
  if (self->choose_on_arrival)
    kg_console_hints_step (self, FALSE);
}

static void
find_keys (gpointer user_data)
{
  KgConsoleHints *self = user_data;

  self->timer = 0;
  kg_completion_find_keys_async (self->database, self->completion->key, self->cancellable,
                                 keys_found_cb, g_object_ref (self));
}

static void
stop_search (KgConsoleHints *self)
{
  kg_cancellable_end (&self->cancellable);
  g_clear_object (&self->database);
  g_clear_handle_id (&self->timer, g_source_remove);
  self->choose_on_arrival = FALSE;
}

void
kg_console_hints_update (KgConsoleHints *self, const char *line, KgDatabase *database)
{
  stop_search (self);
  g_free (self->line);
  g_clear_pointer (&self->completion, kg_completion_free);
  self->line = g_strdup (strlen (line) <= MAX_LINE_LENGTH ? line : "");
  self->completion = kg_completion_new (self->line);
  self->chosen = -1;
  show_syntax (self, self->completion);
  show_words (self);
  if (self->completion->key != NULL)
    {
      self->database = g_object_ref (database);
      self->cancellable = g_cancellable_new ();
      self->timer = g_timeout_add_once (KEY_SEARCH_DELAY_MS, find_keys, self);
    }
}

static void
kg_console_hints_unmap (GtkWidget *widget)
{
  stop_search (KG_CONSOLE_HINTS (widget));

  GTK_WIDGET_CLASS (kg_console_hints_parent_class)->unmap (widget);
}

static void
kg_console_hints_finalize (GObject *object)
{
  KgConsoleHints *self = KG_CONSOLE_HINTS (object);

  stop_search (self);
  g_free (self->line);
  kg_completion_free (self->completion);

  G_OBJECT_CLASS (kg_console_hints_parent_class)->finalize (object);
}

static void
kg_console_hints_class_init (KgConsoleHintsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_console_hints_finalize;
  GTK_WIDGET_CLASS (klass)->unmap = kg_console_hints_unmap;
  g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static GtkLabel *
new_label (const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                       "css-classes", (const char *[]){ style, NULL }, NULL);
}

static void
kg_console_hints_init (KgConsoleHints *self)
{
  GtkBox *lines = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 2));
  GtkBox *words = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4));

  self->syntax = new_label ("monospace");
  g_object_set (self->syntax, "wrap", TRUE, "lines", 3, NULL);
  self->summary = new_label ("dim-label");
  gtk_box_append (words, GTK_WIDGET (self->summary));
  for (int i = 0; i < N_BUTTONS; i++)
    {
      GtkLabel *label = new_label ("monospace");

      /* The words all start alike. */
      gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_START);
      self->buttons[i] = g_object_new (GTK_TYPE_BUTTON, "child", label, "can-focus", FALSE,
                                       "focus-on-click", FALSE, NULL);
      g_signal_connect_swapped (self->buttons[i], "clicked", G_CALLBACK (clicked_cb), self);
      kg_accessible_set_keys (self->buttons[i], "Tab");
      gtk_box_append (words, self->buttons[i]);
    }
  gtk_widget_add_css_class (GTK_WIDGET (words), "words");
  gtk_box_append (lines, GTK_WIDGET (self->syntax));
  gtk_box_append (lines, GTK_WIDGET (words));
  gtk_widget_add_css_class (GTK_WIDGET (self), "console-hints");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (lines));
  kg_console_hints_update (self, "", NULL);
}
