#include "kg-bytes.h"
#include "kg-edit-private.h"

G_DEFINE_QUARK (kg_edit_error, kg_edit_error)

static void
change_free (KgChange *change)
{
  g_bytes_unref (change->name);
  g_bytes_unref (change->group);
  g_bytes_unref (change->before);
  g_bytes_unref (change->after);
  g_bytes_unref (change->found);
  g_bytes_unref (change->previous);
  g_bytes_unref (change->next);
  g_bytes_unref (change->found_previous);
  g_bytes_unref (change->found_next);
  g_clear_pointer (&change->commands, g_ptr_array_unref);
  g_clear_pointer (&change->copies, g_array_unref);
  g_free (change);
}

static void
step_free (KgStep *step)
{
  g_bytes_unref (step->key);
  g_ptr_array_unref (step->changes);
  g_free (step->type);
  g_free (step->old_type);
  g_free (step->new_type);
  g_clear_pointer (&step->fields, kg_reply_unref);
  g_free (step);
}

static void
edit_clear (KgEdit *self)
{
  g_bytes_unref (self->key);
  g_bytes_unref (self->new_key);
  g_ptr_array_unref (self->steps);
}

KgEdit *
kg_edit_ref (KgEdit *self)
{
  return g_rc_box_acquire (self);
}

void
kg_edit_unref (KgEdit *self)
{
  g_rc_box_release_full (self, (GDestroyNotify) edit_clear);
}

static KgEdit *
edit_new (GBytes *key, GBytes *new_key)
{
  KgEdit *self = g_rc_box_new0 (KgEdit);

  self->key = g_bytes_ref (key);
  self->new_key = kg_bytes_ref (new_key);
  self->steps = g_ptr_array_new_with_free_func ((GDestroyNotify) step_free);
  return self;
}

static KgStep *
add_step (KgEdit *self, GBytes *key, const char *type)
{
  KgStep *step = g_new0 (KgStep, 1);

  step->edit = self;
  step->key = g_bytes_ref (key);
  step->type = g_strdup (type);
  step->changes = g_ptr_array_new_with_free_func ((GDestroyNotify) change_free);
  step->expected_deadline = -1;
  g_ptr_array_add (self->steps, step);
  return step;
}

static KgStep *
last_step (KgEdit *self)
{
  return self->steps->pdata[self->steps->len - 1];
}

static KgChange *
add_change (KgEdit *self, const KgKeyPlace *place, GBytes *name, GBytes *before, GBytes *after)
{
  KgChange *change = g_new0 (KgChange, 1);

  change->place = place;
  change->step = last_step (self);
  change->position = change->step->changes->len;
  change->name = kg_bytes_ref (name);
  change->before = kg_bytes_ref (before);
  change->after = kg_bytes_ref (after);
  g_ptr_array_add (change->step->changes, change);
  return change;
}

/* Keeps a copy of the whole key as it is when the step runs. */
static KgChange *
add_snapshot (KgEdit *self)
{
  KgChange *change = add_change (self, &kg_key_place_whole, NULL, NULL, NULL);

  change->unchecked = !g_str_equal (change->step->type, "none");
  return change;
}

KgEdit *
kg_edit_new (GBytes *key, const char *type)
{
  KgEdit *self = edit_new (key, NULL);

  add_step (self, key, type);
  return self;
}

void
kg_edit_change_string (KgEdit *self, GBytes *before, GBytes *after)
{
  add_change (self, &kg_key_place_string, NULL, before, after);
}

void
kg_edit_change_json (KgEdit *self, GBytes *before, GBytes *after)
{
  add_change (self, &kg_key_place_json, NULL, before, after);
}

void
kg_edit_change_bit (KgEdit *self, gint64 offset, gboolean value)
{
  g_autoptr (GBytes) name = kg_bytes_from_integer (offset);
  g_autoptr (GBytes) before = kg_bytes_from_integer (!value);
  g_autoptr (GBytes) after = kg_bytes_from_integer (!!value);

  add_change (self, &kg_key_place_bit, name, before, after);
}

void
kg_edit_change_field (KgEdit *self, GBytes *field, GBytes *before, GBytes *after)
{
  add_change (self, &kg_key_place_field, field, before, after);
}

void
kg_edit_change_field_ttl (KgEdit *self, GBytes *field, gint64 milliseconds)
{
  g_autoptr (GBytes) ttl = kg_bytes_from_integer (milliseconds);
  KgChange *change = add_change (self, &kg_key_place_field_ttl, field, NULL, ttl);
  const char *words =
      milliseconds == KG_TTL_NONE ? "HPERSIST K FIELDS 1 N" : "HPEXPIRE K V FIELDS 1 N";

  change->unchecked = TRUE;
  change->commands = kg_pipeline_new ();
  g_ptr_array_add (change->commands, kg_change_expand (change, words));
}

void
kg_edit_change_member (KgEdit *self, GBytes *member, gboolean present)
{
  add_change (self, &kg_key_place_member, member, present ? NULL : member, present ? member : NULL);
}

void
kg_edit_change_score (KgEdit *self, GBytes *member, GBytes *before, GBytes *after)
{
  add_change (self, &kg_key_place_score, member, before, after);
}

void
kg_edit_change_item (KgEdit *self,
                     gint64 index,
                     GBytes *before,
                     GBytes *after,
                     GBytes *previous,
                     GBytes *next)
{
  KgChange *change = add_change (self, &kg_key_place_item, NULL, before, after);

  change->index = index;
  change->previous = kg_bytes_ref (previous);
  change->next = kg_bytes_ref (next);
}

void
kg_edit_expect_start (KgEdit *self, gsize size)
{
  GPtrArray *changes = last_step (self)->changes;
  KgChange *change = changes->pdata[changes->len - 1];

  change->before_size = size;
}

void
kg_edit_remove_copies (KgEdit *self, GBytes *twin)
{
  add_change (self, &kg_key_place_copies, twin, twin, NULL);
}

void
kg_edit_push_item (KgEdit *self, GBytes *item, gboolean at_head)
{
  kg_edit_change_item (self, at_head ? 0 : -1, NULL, item, NULL, NULL);
}

void
kg_edit_add_entry (KgEdit *self, const char *id, GPtrArray *pairs)
{
  KgRequest *command = kg_request_new ("XADD", self->key, NULL);
  KgChange *change;

  kg_request_add_text (command, id);
  for (guint i = 0; i < pairs->len; i++)
    kg_request_add_bytes (command, pairs->pdata[i]);

  /* Deleting the first entry would leave an empty stream behind. */
  if (g_str_equal (last_step (self)->type, "none"))
    {
      kg_edit_add_command (self, command);
      return;
    }

  change = add_change (self, &kg_key_place_entry, NULL, NULL, NULL);
  change->commands = kg_pipeline_new ();
  g_ptr_array_add (change->commands, command);
}

void
kg_edit_change_pending (KgEdit *self, GBytes *group, GBytes *id, GBytes *before, GBytes *after)
{
  add_change (self, &kg_key_place_pending, id, before, after)->group = g_bytes_ref (group);
}

void
kg_edit_add_command (KgEdit *self, KgRequest *command)
{
  GPtrArray *changes = last_step (self)->changes;
  KgChange *change = changes->len > 0 ? changes->pdata[0] : add_snapshot (self);

  g_assert (change->place == &kg_key_place_whole);
  if (change->commands == NULL)
    change->commands = kg_pipeline_new ();
  g_ptr_array_add (change->commands, command);
}

void
kg_edit_set_ttl (KgEdit *self, gint64 milliseconds)
{
  g_return_if_fail (milliseconds > 0 || milliseconds == KG_TTL_NONE);

  last_step (self)->ttl_mode = KG_STEP_SET_TTL;
  last_step (self)->ttl = milliseconds;
}

KgEdit *
kg_edit_new_ttl (GBytes *key, gint64 milliseconds)
{
  KgEdit *self = kg_edit_new (key, KG_TYPE_EXISTING);

  kg_edit_set_ttl (self, milliseconds);
  return self;
}

KgEdit *
kg_edit_new_delete (GBytes *key)
{
  KgEdit *self = kg_edit_new (key, KG_TYPE_EXISTING);

  last_step (self)->ttl_mode = KG_STEP_IGNORE_TTL;
  add_snapshot (self);
  return self;
}

KgEdit *
kg_edit_new_duplicate (GBytes *key, GBytes *new_key, gboolean replace)
{
  KgEdit *self = edit_new (key, new_key);
  KgStep *origin = add_step (self, key, KG_TYPE_EXISTING);

  origin->only_reads = TRUE;
  origin->ttl_mode = KG_STEP_IGNORE_TTL;
  add_snapshot (self)->commands = kg_pipeline_new ();

  add_step (self, new_key, replace ? KG_TYPE_WHATEVER : "none")->origin = origin;
  add_snapshot (self);
  return self;
}

static void
add_rename_step (KgEdit *self, GBytes *key, GBytes *new_key, gboolean replace)
{
  add_step (self, new_key, replace ? KG_TYPE_WHATEVER : "none")->ttl_mode = KG_STEP_IGNORE_TTL;
  if (replace)
    add_snapshot (self)->commands = kg_pipeline_new ();
  add_change (self, &kg_key_place_name, key, NULL, key);
}

KgEdit *
kg_edit_new_rename (KgDatabase *database, GBytes *key, GBytes *new_key, gboolean replace)
{
  KgEdit *self;

  if (kg_database_keys_share_slot (database, key, new_key))
    {
      self = edit_new (key, new_key);
      add_rename_step (self, key, new_key, replace);
    }
  else
    {
      self = kg_edit_new_duplicate (key, new_key, replace);
      add_step (self, key, KG_TYPE_EXISTING);
      last_step (self)->origin = self->steps->pdata[0];
      last_step (self)->ttl_mode = KG_STEP_IGNORE_TTL;
      add_change (self, &kg_key_place_whole, NULL, NULL, NULL);
    }

  self->is_rename = TRUE;
  return self;
}

GBytes *
kg_edit_get_key (KgEdit *self)
{
  return self->key;
}

GBytes *
kg_edit_get_new_key (KgEdit *self)
{
  return self->new_key;
}

gboolean
kg_edit_is_rename (KgEdit *self)
{
  return self->is_rename;
}

gboolean
kg_edit_is_empty (KgEdit *self)
{
  KgStep *step = last_step (self);

  if (self->new_key != NULL)
    return g_bytes_equal (self->key, self->new_key);

  for (guint i = 0; i < step->changes->len; i++)
    if (!kg_change_is_idle (step->changes->pdata[i]))
      return FALSE;
  return step->ttl_mode == KG_STEP_KEEP_TTL;
}

static gboolean
step_is_destructive (KgStep *step)
{
  int n_removed = 0;

  if (step->only_reads || step->origin != NULL || g_str_equal (step->type, "none"))
    return g_str_equal (step->type, KG_TYPE_WHATEVER);

  for (guint i = 0; i < step->changes->len; i++)
    {
      KgChange *change = step->changes->pdata[i];

      if (change->place == &kg_key_place_whole)
        return TRUE;
      if (change->place == &kg_key_place_field_ttl)
        return kg_bytes_to_integer (change->after) > 0;
      n_removed += (change->before != NULL) - (change->after != NULL);
    }
  return n_removed > 0 || (step->ttl_mode == KG_STEP_SET_TTL && step->ttl > 0);
}

gboolean
kg_edit_is_destructive (KgEdit *self)
{
  for (guint i = 0; i < self->steps->len; i++)
    if (step_is_destructive (self->steps->pdata[i]))
      return TRUE;
  return FALSE;
}

gsize
kg_edit_get_size (KgEdit *self)
{
  gsize size = 0;

  for (guint i = 0; i < self->steps->len; i++)
    {
      KgStep *step = self->steps->pdata[i];

      for (guint j = 0; j < step->changes->len; j++)
        {
          KgChange *change = step->changes->pdata[j];

          size += kg_bytes_get_size (change->before) + kg_bytes_get_size (change->after);
        }
    }
  return size;
}

KgConflict
kg_edit_get_conflict (KgEdit *self)
{
  KgChange *change = self->conflict;

  return (KgConflict){ change->before, change->found, change->after, change->is_shifted };
}

void
kg_edit_accept_conflict (KgEdit *self)
{
  kg_bytes_set (&self->conflict->before, self->conflict->found);
  self->conflict->before_size = 0;
  kg_bytes_set (&self->conflict->previous, self->conflict->found_previous);
  kg_bytes_set (&self->conflict->next, self->conflict->found_next);
}

void
kg_edit_forgo_undo (KgEdit *self)
{
  self->forgoes_undo = TRUE;
}

gboolean
kg_edit_has_run (KgEdit *self)
{
  return last_step (self)->new_type != NULL;
}

gboolean
kg_edit_key_existed (KgEdit *self)
{
  return g_strcmp0 (last_step (self)->old_type, "none") != 0;
}

gboolean
kg_edit_key_exists (KgEdit *self)
{
  return g_strcmp0 (last_step (self)->new_type, "none") != 0;
}

static void
invert_change (KgEdit *inverse, KgChange *change)
{
  KgChange *back = add_change (inverse, change->place, change->name, change->after, change->before);

  back->group = kg_bytes_ref (change->group);
  back->index = change->index;
  back->previous = kg_bytes_ref (change->previous);
  back->next = kg_bytes_ref (change->next);
  back->moment = change->moment;
  back->copies = change->copies != NULL ? g_array_ref (change->copies) : NULL;
}

static void
invert_step (KgEdit *inverse, KgStep *step)
{
  guint n_changes = step->changes->len;
  KgChange *last = n_changes > 0 ? step->changes->pdata[n_changes - 1] : NULL;
  gboolean existed = !g_str_equal (step->old_type, "none");
  const char *type = step->new_type;
  KgStep *back;

  /* The name goes back first, which makes room for the key that the rename replaced. */
  if (last != NULL && last->place == &kg_key_place_name)
    {
      add_rename_step (inverse, step->key, last->name, FALSE);
      if (!existed)
        return;
      n_changes--;
      type = "none";
    }

  back = add_step (inverse, step->key, type);
  for (guint i = n_changes; i > 0; i--)
    invert_change (inverse, step->changes->pdata[i - 1]);

  if (existed && (g_str_equal (type, "none") || step->ttl_mode != KG_STEP_KEEP_TTL))
    {
      back->ttl_mode = KG_STEP_SET_DEADLINE;
      back->ttl = step->old_deadline;
      if (!g_str_equal (type, "none"))
        back->expected_deadline = step->new_deadline;
    }
}

KgEdit *
kg_edit_invert_steps (KgEdit *edit, guint n_steps)
{
  KgEdit *inverse = edit_new (edit->new_key != NULL ? edit->new_key : edit->key,
                              edit->is_rename ? edit->key : NULL);

  inverse->is_rename = edit->is_rename;
  inverse->is_inverse = TRUE;
  for (guint i = n_steps; i > 0; i--)
    {
      KgStep *step = edit->steps->pdata[i - 1];

      if (!step->only_reads)
        invert_step (inverse, step);
    }
  return inverse;
}

KgEdit *
kg_edit_new_inverse (KgEdit *self)
{
  if (self->forgoes_undo || !kg_edit_has_run (self))
    return NULL;
  return kg_edit_invert_steps (self, self->steps->len);
}
