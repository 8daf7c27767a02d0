/* The input decides a sequence of commands from two clients, between which time passes and the
 * settings change. The AOF and a snapshot must then each give back the data.
 *
 * With KEYGLASS_FUZZ_TRACE set, it prints the commands. */

#include "cage.h"
#include "composer.h"
#include "fuzz.h"

#define MOST_CALLS 3000

static const char *const upsets[] = {
  "BGREWRITEAOF\n",
  "BGSAVE\n",
  "EXEC\n",
  "RESET\n",
  "MEMORY PURGE\n",
  "HELLO 3\nCLIENT TRACKING ON\n",
  "HELLO 3\nCLIENT TRACKING ON BCAST NOLOOP\nPSUBSCRIBE *\n",
  "CONFIG SET maxmemory 20000 maxmemory-policy allkeys-lfu\n",
  "CONFIG SET maxmemory 20000 maxmemory-policy volatile-ttl\n",
  "CONFIG SET maxmemory 0 notify-keyspace-events KEAmn key-history 9\n",
  "CONFIG SET hash-max-listpack-entries 2 zset-max-listpack-entries 2 stream-node-max-entries 2\n",
  "CONFIG SET set-max-listpack-entries 2 set-max-intset-entries 2\n",
  "XADD a * a b\nXGROUP CREATE a a 0\nXREADGROUP GROUP a a STREAMS a >\n",
};

/* These would make most of what follows fail, so they are seldom drawn. */
static gboolean
is_disruptive (const KgeCommandSlot *slot)
{
  return !(slot->command->flags & (KGE_CMD_WRITE | KGE_CMD_READONLY));
}

static const KgeCommandSlot *
choose_command (Cage *cage, Composer *composer)
{
  guint count;
  const KgeCommandSlot *slots = kge_registry_slots (cage->server->registry, &count);
  guint high = composer_choose (composer, 256);
  guint index = (high % 2 << 8 | composer_choose (composer, 256)) % count;

  while (high < 224 && is_disruptive (&slots[index]))
    index = (index + 97) % count;
  return &slots[index];
}

/* Returns the number of calls. Repeats have other members, so that collections grow large. */
static guint
write_calls (Cage *cage, Composer *composer, guint repeats, KgeBuffer *request)
{
  const KgeCommandSlot *slot = choose_command (cage, composer);
  KgeSlice choices = composer->choices;

  if (!(slot->command->flags & KGE_CMD_FAST))
    repeats = 0;
  composer->serial = repeats;
  for (guint i = 0; i <= repeats; i++)
    {
      composer->choices = choices;
      composer_write (composer, slot, request);
    }
  return repeats + 1;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (Cage) cage = cage_new ("--appendonly yes");
  Composer composer = { KGE_SLICE (data, size) };

  for (guint calls = 0; composer.choices.length > 0 && calls < MOST_CALLS;)
    {
      guint step = composer_choose (&composer, 64);
      g_auto (KgeBuffer) request = { 0 };

      if (step == 63)
        cage_advance_ms (cage, (gint64) 1 << composer_choose (&composer, 20));
      else if (step >= 61)
        kge_buffer_append (
            &request, kge_slice_of (upsets[composer_choose (&composer, G_N_ELEMENTS (upsets))]));
      else
        calls += write_calls (cage, &composer,
                              step == 60 ? composer_choose (&composer, 256) * 2 : 0, &request);
      if (g_getenv ("KEYGLASS_FUZZ_TRACE") != NULL)
        g_printerr ("\n# %u\n%.*s", step, (int) request.length,
                    request.length > 0 ? request.data : "");
      g_string_free (
          test_client_exchange (cage_client (cage, step % 8 == 1), kge_buffer_slice (&request)),
          TRUE);
      if (cage->server->stopping)
        return 0;
    }
  cage_check_restart (cage);
  cage_check_snapshot (cage);
  return 0;
}
