/* One view of a key's value on its page. The base class owns what they share: the value view with
 * Save and Revert, saving to and loading from a file, and the question about unsaved changes.
 *
 * Properties (read-only): "modified"; "companion", the type of a second view that suits the key;
 * "title", the name of its tab beside the companion's.
 * Signal "show-companion": the editor wants that view shown.
 * Actions: editor.save, editor.revert, editor.save-file, editor.load-file. */

#pragma once

#include "editors/kg-commit.h"
#include "editors/value/kg-value-view.h"
#include "kg-key.h"

#define KG_TYPE_EDITOR (kg_editor_get_type ())
G_DECLARE_DERIVABLE_TYPE (KgEditor, kg_editor, KG, EDITOR, AdwBin)

/* Only reload is required. */
struct _KgEditorClass
{
  AdwBinClass parent_class;

  /* Fetches the value, for the first time too, and leaves unsaved changes alone. @after_write:
   * an edit made here may have changed any part of it. */
  void (*reload) (KgEditor *self, gboolean after_write);
  gboolean (*is_busy) (KgEditor *self);

  /* Enables actions, after a change in kg_editor_is_writable() or in anything else. */
  void (*update) (KgEditor *self);

  /* For what is typed outside the value view. */
  gboolean (*has_changes) (KgEditor *self);
  void (*revert) (KgEditor *self);

  /* The edit that stores @value, and what to do once it is written. */
  KgEdit *(*make_edit) (KgEditor *self, GBytes *value, char **description, GError **error);
  void (*saved) (KgEditor *self, GBytes *value);

  /* For a value that the view does not hold whole: reads it as one string; else NULL. */
  KgRequest *(*make_download) (KgEditor *self);
};

KgEditor *kg_editor_new (GType type, KgKey *key);

GType kg_editor_get_companion (KgEditor *self);
gboolean kg_editor_get_modified (KgEditor *self);

void kg_editor_reload (KgEditor *self, gboolean after_write);
gboolean kg_editor_is_busy (KgEditor *self);

/* With unsaved changes, asks whether to save or discard them. The result is whether none remain. */
void kg_editor_settle_async (KgEditor *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean kg_editor_settle_finish (GAsyncResult *result);

/* For subclasses. */

/* An action without a parameter, whose @func takes only the widget. */
#define KG_INSTALL_ACTION(widget_class, name, func)                                                \
  gtk_widget_class_install_action (widget_class, name, NULL, (GtkWidgetActionActivateFunc) (func))

KgKey *kg_editor_get_key (KgEditor *self);
void kg_editor_set_title (KgEditor *self, const char *title);
void kg_editor_set_companion (KgEditor *self, GType type, gboolean show);
gboolean kg_editor_is_writable (KgEditor *self);

/* Makes the editor's value view, for the subclass to place. @extra_items may be NULL. */
KgValueView *kg_editor_make_value_view (KgEditor *self, GMenuModel *extra_items);

/* Whether the view shows a value at all, and whether that may be changed. */
typedef enum
{
  KG_VALUE_ABSENT,
  KG_VALUE_FIXED,
  KG_VALUE_EDITABLE,
} KgValueAccess;

void kg_editor_set_access (KgEditor *self, KgValueAccess access);

/* Call when has_changes or anything that update looks at may have changed. */
void kg_editor_update (KgEditor *self);

/* Takes @edit and @description. */
void kg_editor_commit (KgEditor *self, KgEdit *edit, char *description);
