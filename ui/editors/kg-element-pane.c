#include "editors/kg-element-pane.h"

#include "kg-bytes.h"
#include "kg-encoding.h"
#include "kg-label.h"
#include "widgets/kg-toolkit.h"

#include <glib/gi18n.h>

/* A longer name is shown cut, and cannot be changed. */
#define LONGEST_TYPED_NAME 2000
#define LISTED_FIELDS 1000

struct _KgElementPane
{
  AdwBin parent_instance;

  GtkStack *stack;
  GtkLabel *message;
  GtkBox *content;
  GtkWidget *heading;
  GtkLabel *caption;
  GtkEditable *entry;
  GtkLabel *encoding_mark;
  GtkWidget *ttl_button;
  GtkDropDown *fields;
  KgValueView *view;

  KgReading reading;
  KgElement *element;
  GBytes *key;
  char *text;           /* Of the entry, before any typing. */
  KgEncoding *encoding; /* Of a field's name, if the entry shows what lies inside it. */
  gboolean text_is_fixed;
  gboolean opening;
};

G_DEFINE_FINAL_TYPE (KgElementPane, kg_element_pane, ADW_TYPE_BIN)

static guint changed_signal;

static void
announce (KgElementPane *self)
{
  if (!self->opening)
    g_signal_emit (self, changed_signal, 0);
}

static void
show_bytes (KgElementPane *self, GBytes *field, GBytes *bytes, gboolean is_same_row)
{
  kg_value_view_set_origin (self->view, self->key, field);
  (is_same_row ? kg_value_view_refresh : kg_value_view_set_bytes) (self->view, bytes);
}

static GBytes *
list_pairs (GPtrArray *pairs)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (pairs->len, 2 * LISTED_FIELDS); i++)
    {
      g_autofree char *label = kg_cell_preview (pairs->pdata[i]);

      g_string_append (g_string_append (text, label), i % 2 == 0 ? ": " : "\n");
    }
  return g_string_free_to_bytes (g_string_append (text, pairs->len > 2 * LISTED_FIELDS ? "…" : ""));
}

/* The first choice lists all of an entry's fields. */
static void
field_chosen_cb (KgElementPane *self)
{
  guint choice = gtk_drop_down_get_selected (self->fields);
  GPtrArray *pairs = self->element != NULL ? self->element->pairs : NULL;
  g_autoptr (GBytes) all = NULL;

  if (pairs == NULL || choice > pairs->len / 2)
    return;

  if (choice == 0)
    show_bytes (self, NULL, all = list_pairs (pairs), FALSE);
  else
    show_bytes (self, pairs->pdata[2 * choice - 2], pairs->pdata[2 * choice - 1], FALSE);
  announce (self);
}

/* Entries mostly have the same fields, so the choice carries over from one to the next. */
static void
open_entry (KgElementPane *self, KgElement *element)
{
  GListModel *old = gtk_drop_down_get_model (self->fields);
  GtkStringObject *chosen = old != NULL && g_list_model_get_n_items (old) > 2
                                ? gtk_drop_down_get_selected_item (self->fields)
                                : NULL;
  g_autoptr (GtkStringList) names =
      gtk_string_list_new ((const char *[]){ _ ("All Fields"), NULL });
  guint choice = element->pairs->len == 2;

  for (guint i = 0; i < element->pairs->len / 2; i++)
    {
      GBytes *name = element->pairs->pdata[2 * i];
      char *label =
          kg_label_preview (g_bytes_get_data (name, NULL), g_bytes_get_size (name), 30, NULL);

      if (choice == 0 && chosen && g_str_equal (label, gtk_string_object_get_string (chosen)))
        choice = i + 1;
      gtk_string_list_take (names, label);
    }
  g_clear_object (&self->element);
  gtk_drop_down_set_model (self->fields, G_LIST_MODEL (names));
  gtk_drop_down_set_selected (self->fields, choice);
  self->element = g_object_ref (element);
  field_chosen_cb (self);
}

static const char *
get_caption (const KgReading *reading)
{
  const char *scores[] = { [KG_SCORE_NUMBER] = _ ("Score"),
                           [KG_SCORE_TIME] = _ ("Time"),
                           [KG_SCORE_POSITION] = _ ("Position") };
  const char *heading = reading->role == NULL           ? NULL
                        : reading->kind == KG_KIND_ZSET ? reading->role->value_heading
                                                        : reading->role->name_heading;

  if (heading != NULL)
    return _ (heading);
  return reading->kind == KG_KIND_ZSET     ? scores[reading->scores]
         : reading->kind == KG_KIND_STREAM ? _ ("Entry")
                                           : _ ("Field");
}

/* A name that is text is typed as it is stored, and any other as what it holds. One that holds an
 * object or is too long @is_label: it can only be read. */
static char *
dup_name_text (KgElementPane *self, GBytes *name, gboolean *is_label)
{
  gsize size;
  const char *data = g_bytes_get_data (name, &size);
  gboolean is_text =
      size == 0 || (g_utf8_validate_len (data, size, NULL) && !g_ascii_iscntrl (data[0]));
  g_autoptr (KgEncoding) encoding = is_text ? NULL : kg_encoding_new (name);
  GBytes *content = is_text ? name : kg_encoding_get_content (encoding);
  char *text;

  *is_label = content == NULL || g_bytes_get_size (content) > LONGEST_TYPED_NAME;
  if (*is_label)
    return kg_cell_preview (name);

  text = kg_escape (g_bytes_get_data (content, NULL), g_bytes_get_size (content));
  if (!is_text && kg_encoding_get_name (encoding) != NULL)
    self->encoding = g_steal_pointer (&encoding);
  return text;
}

static void
open_heading (KgElementPane *self, KgKey *key, KgElement *element)
{
  KgKind kind = self->reading.kind;
  gboolean is_label = FALSE;

  g_free (self->text);
  g_clear_pointer (&self->encoding, kg_encoding_free);
  if (kind == KG_KIND_ZSET)
    self->text = kg_score_describe (element->value, self->reading.scores);
  else if (kind == KG_KIND_LIST || kind == KG_KIND_SET)
    self->text = g_strdup ("");
  else
    self->text = dup_name_text (self, element->name, &is_label);
  self->text_is_fixed =
      kind == KG_KIND_STREAM
      || (kind == KG_KIND_HASH
          && (is_label || (self->reading.role != NULL && self->reading.role->fixed_names)));

  kg_element_pane_revert (self);
  gtk_label_set_text (self->caption, get_caption (&self->reading));
  gtk_widget_set_visible (self->heading, kind != KG_KIND_LIST && kind != KG_KIND_SET);
  gtk_label_set_text (self->encoding_mark,
                      self->encoding != NULL ? kg_encoding_get_name (self->encoding) : "");
  gtk_widget_set_visible (GTK_WIDGET (self->encoding_mark), self->encoding != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->fields), kind == KG_KIND_STREAM);
  gtk_widget_set_visible (self->ttl_button,
                          kind == KG_KIND_HASH
                              && kg_session_can (kg_key_get_session (key), "HPEXPIRE")
                              && (self->reading.role == NULL || !self->reading.role->fixed_names));
}

void
kg_element_pane_open (KgElementPane *self, KgKey *key, const KgReading *reading, KgElement *element)
{
  g_autoptr (KgElement) held = g_object_ref (element);
  g_autoptr (GBytes) content = NULL;
  gboolean is_same_row = self->element != NULL && kg_element_is_same (self->element, element);

  self->opening = TRUE;
  self->reading = *reading;
  kg_bytes_set (&self->key, kg_key_get_name (key));
  g_set_object (&self->element, held);
  open_heading (self, key, held);
  if (reading->kind == KG_KIND_STREAM)
    open_entry (self, held);
  else
    show_bytes (self, held->name, content = kg_reading_dup_content (reading, held), is_same_row);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->content));
  self->opening = FALSE;
  announce (self);
}

void
kg_element_pane_close (KgElementPane *self, const char *message)
{
  g_clear_object (&self->element);
  gtk_label_set_text (self->message, message);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->message));
  announce (self);
}

KgElement *
kg_element_pane_get_element (KgElementPane *self)
{
  return self->element;
}

KgValueAccess
kg_element_pane_get_access (KgElementPane *self)
{
  const KgRole *role = self->reading.role;

  if (self->element == NULL)
    return KG_VALUE_ABSENT;
  if (self->reading.kind == KG_KIND_STREAM)
    return gtk_drop_down_get_selected (self->fields) > 0 ? KG_VALUE_FIXED : KG_VALUE_ABSENT;
  return self->reading.kind != KG_KIND_HASH && role != NULL && role->fixed_names
             ? KG_VALUE_FIXED
             : KG_VALUE_EDITABLE;
}

void
kg_element_pane_set_writable (KgElementPane *self, gboolean writable)
{
  gtk_editable_set_editable (self->entry, writable && !self->text_is_fixed);
}

gboolean
kg_element_pane_has_changes (KgElementPane *self)
{
  return self->element != NULL && !self->opening
         && !g_str_equal (self->text, gtk_editable_get_text (self->entry));
}

void
kg_element_pane_revert (KgElementPane *self)
{
  if (self->text != NULL && !g_str_equal (self->text, gtk_editable_get_text (self->entry)))
    gtk_editable_set_text (self->entry, self->text);
}

/* What was not typed over keeps its bytes, since its text may be rounded or cut. */
static GBytes *
dup_typed (KgElementPane *self, GError **error)
{
  const char *text = gtk_editable_get_text (self->entry);
  gboolean is_score = self->reading.kind == KG_KIND_ZSET;
  g_autoptr (GBytes) name = NULL;

  if (!kg_element_pane_has_changes (self))
    return g_bytes_ref (is_score ? self->element->value : self->element->name);
  if (is_score)
    return kg_score_read (text, self->reading.scores, self->element->value, error);
  name = kg_unescape (text, error);
  if (name == NULL || self->encoding == NULL)
    return g_steal_pointer (&name);
  return kg_encoding_apply (self->encoding, name, error);
}

KgElement *
kg_element_pane_dup_changed (KgElementPane *self, GBytes *content, GError **error)
{
  KgElement *old = self->element;
  KgKind kind = self->reading.kind;
  g_autoptr (GBytes) typed = NULL;
  g_autoptr (GBytes) value = NULL;

  if (kind == KG_KIND_LIST)
    return kg_element_new_like (old, NULL, content);
  if (kind == KG_KIND_SET)
    return kg_element_new_like (old, content, NULL);
  if ((typed = dup_typed (self, error)) == NULL)
    return NULL;
  if (kind == KG_KIND_ZSET)
    return kg_element_new_like (
        old, kg_element_pane_get_access (self) == KG_VALUE_FIXED ? old->name : content, typed);

  value = kg_role_wrap (self->reading.role, old->value, content);
  return kg_element_new_like (old, typed, value);
}

void
kg_element_pane_set_view (KgElementPane *self, KgValueView *view)
{
  self->view = view;
  gtk_box_append (self->content, GTK_WIDGET (view));
}

static void
entry_activated_cb (GtkWidget *self)
{
  gtk_widget_activate_action (self, "editor.save", NULL);
}

static void
kg_element_pane_finalize (GObject *object)
{
  KgElementPane *self = KG_ELEMENT_PANE (object);

  g_clear_object (&self->element);
  g_bytes_unref (self->key);
  g_free (self->text);
  g_clear_pointer (&self->encoding, kg_encoding_free);
  G_OBJECT_CLASS (kg_element_pane_parent_class)->finalize (object);
}

static void
kg_element_pane_class_init (KgElementPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kg_element_pane_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_ELEMENT_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               KG_RESOURCE_PATH "/editors/kg-element-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, stack);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, message);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, content);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, heading);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, caption);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, entry);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, encoding_mark);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, ttl_button);
  gtk_widget_class_bind_template_child (widget_class, KgElementPane, fields);
  gtk_widget_class_bind_template_callback (widget_class, announce);
  gtk_widget_class_bind_template_callback (widget_class, field_chosen_cb);
  gtk_widget_class_bind_template_callback (widget_class, entry_activated_cb);
}

static void
kg_element_pane_init (KgElementPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
