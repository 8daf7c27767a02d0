/* The scrolling tree of keys, with its selection, folding and countdowns.
 *
 * Signals:
 *   key-chosen (GBytes *key, gboolean keep)   a click or arrow key; with @keep, Enter or two clicks
 *   menu-wanted (double x, double y)          for the selection, at a point of this widget */

#pragma once

#include "browser/kg-key-rows.h"
#include "kg-key-details.h"
#include "kg-key-tree.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_KEY_VIEW (kg_key_view_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyView, kg_key_view, KG, KEY_VIEW, AdwBin)

void kg_key_view_set_source (KgKeyView *self, KgKeyTree *tree, KgKeyDetails *details);
KgKeyRows *kg_key_view_get_rows (KgKeyView *self);

/* Opens the folders of @key, and selects it as soon as it has a row. */
void kg_key_view_reveal (KgKeyView *self, GBytes *key);

/* A key that was just selected opens after a pause; this prevents that. */
void kg_key_view_cancel_choice (KgKeyView *self);

void kg_key_view_scroll_to_top (KgKeyView *self);
void kg_key_view_focus_first (KgKeyView *self);

G_END_DECLS
