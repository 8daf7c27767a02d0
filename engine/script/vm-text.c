#include "script/vm-text.h"

#include <math.h>
#include <stdlib.h>

KgeVm *
kge_vm_begin_text (lua_State *state)
{
  KgeVm *vm = kge_vm_of (state);

  kge_buffer_reset (&vm->text, G_MAXSIZE);
  kge_buffer_reset (&vm->marks, G_MAXSIZE);
  kge_buffer_reset (&vm->spare, G_MAXSIZE);
  vm->text.limit = vm->marks.limit = vm->spare.limit = kge_vm_limit (vm);
  return vm;
}

void
kge_vm_check_buffers (KgeVm *vm, lua_State *state)
{
  if (G_UNLIKELY (vm->text.failed || vm->marks.failed || vm->spare.failed))
    luaL_error (state, "not enough memory");
}

int
kge_vm_push_text (KgeVm *vm, lua_State *state)
{
  kge_vm_check_buffers (vm, state);
  kge_lua_push_slice (state, kge_buffer_slice (&vm->text));
  return 1;
}

void
kge_vm_mark_pair (KgeVm *vm)
{
  kge_buffer_append (&vm->marks, KGE_SLICE (&vm->text.length, sizeof (gsize)));
}

static int
compare_slices (const void *a, const void *b)
{
  return kge_slice_compare (*(const KgeSlice *) a, *(const KgeSlice *) b);
}

static void
sort_slices (KgeSlice *slices, gsize count)
{
  if (count > 16)
    {
      qsort (slices, count, sizeof (KgeSlice), compare_slices);
      return;
    }
  for (gsize i = 1; i < count; i++)
    {
      KgeSlice moving = slices[i];
      gsize place = i;

      for (; place > 0 && kge_slice_compare (slices[place - 1], moving) > 0; place--)
        slices[place] = slices[place - 1];
      slices[place] = moving;
    }
}

void
kge_vm_sort_pairs (KgeVm *vm, lua_State *state, gsize first_mark)
{
  gsize count = (vm->marks.length - first_mark) / sizeof (gsize);
  const gsize *starts;
  KgeSlice *pairs;
  char *copy;

  kge_vm_check_buffers (vm, state);
  vm->marks.length = first_mark;
  if (count < 2)
    return;
  starts = (const gsize *) (vm->marks.data + first_mark);
  pairs = (KgeSlice *) kge_buffer_reserve (&vm->spare,
                                           count * sizeof (KgeSlice) + vm->text.length - starts[0]);
  kge_vm_check_buffers (vm, state);

  copy = memcpy (pairs + count, vm->text.data + starts[0], vm->text.length - starts[0]);
  for (gsize i = 0; i < count; i++)
    pairs[i] = KGE_SLICE (copy + starts[i] - starts[0],
                          (i + 1 < count ? starts[i + 1] : vm->text.length) - starts[i]);
  sort_slices (pairs, count);
  vm->text.length = starts[0];
  for (gsize i = 0; i < count; i++)
    kge_buffer_append (&vm->text, pairs[i]);
}

gint64
kge_lua_highest_index (lua_State *state, gsize *count)
{
  gint64 highest = 0;

  *count = 0;
  for (lua_pushnil (state); lua_next (state, -2) != 0; ++*count)
    {
      double key = lua_type (state, -2) == LUA_TNUMBER ? lua_tonumber (state, -2) : 0;

      if (key < 1 || key > G_MAXINT || key != floor (key))
        {
          lua_pop (state, 2);
          return -1;
        }
      highest = MAX (highest, (gint64) key);
      lua_pop (state, 1);
    }
  return highest;
}
