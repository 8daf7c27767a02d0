#include "base/slabs.h"

#include "base/cache.h"
#include "base/pages.h"

#include <string.h>

#define CHUNK_SIZE ((gsize) 2 << 20)
#define PAGES_PER_CHUNK (CHUNK_SIZE / KGE_PAGE_BYTES)

/* A small instance should not pay for a whole large page. */
#define CHUNKS_BEFORE_HUGE_PAGES 2

struct KgePage
{
  KgePage *next;
  KgePage *previous;
  void *free_blocks;
  guint32 untouched; /* The offset in the chunk from which no block has been handed out yet. */
  guint16 block_size;
  guint16 used;
  guint16 capacity;
  guint16 size_class;
};

/* It takes the start of its chunk's first page. */
typedef struct
{
  KgePage pages[PAGES_PER_CHUNK];
  gsize unbacked_count;
  gboolean is_huge; /* While it is wholly backed; Linux would fill its holes again to make it so. */
} __attribute__ ((aligned (64))) Chunk;

static Chunk *
chunk_of (const void *address)
{
  return (Chunk *) ((guintptr) address & ~(CHUNK_SIZE - 1));
}

static guint
size_class_of (gsize size)
{
  if (size <= 512)
    return size / 2 - 1;
  if (size <= 2048)
    return size <= 1024 ? 255 + (size - 512) / 64 : 263 + (size - 1024) / 128;
  return KGE_SIZE_CLASSES + 3 - KGE_PAGE_BYTES / size;
}

static void
push_page (KgePage **list, KgePage *page)
{
  page->previous = NULL;
  page->next = *list;
  if (*list != NULL)
    (*list)->previous = page;
  *list = page;
}

static KgePage *
unlink_page (KgePage **list, KgePage *page)
{
  *(page->previous != NULL ? &page->previous->next : list) = page->next;
  if (page->next != NULL)
    page->next->previous = page->previous;
  return page;
}

/* Rather than wait for a large page, a chunk starts with small ones, which Linux joins later. */
static gboolean
add_chunk (KgeSlabs *slabs)
{
  gboolean is_huge = slabs->chunk_count >= CHUNKS_BEFORE_HUGE_PAGES;
  Chunk *chunk = is_huge ? kge_spare_pages_take (&slabs->next_chunk, CHUNK_SIZE) : NULL;
  gsize backed = chunk != NULL ? PAGES_PER_CHUNK : 0;

  if (chunk == NULL && (chunk = kge_pages_map (CHUNK_SIZE, FALSE)) == NULL)
    return FALSE;
  for (gsize i = PAGES_PER_CHUNK; i-- > 0;)
    push_page (backed > 0 ? &slabs->empty : &slabs->unbacked, &chunk->pages[i]);
  chunk->unbacked_count = PAGES_PER_CHUNK - backed;
  chunk->is_huge = is_huge;
  slabs->empty_count += backed;
  slabs->backed_count += backed;
  slabs->chunk_count++;
  return TRUE;
}

G_GNUC_NO_INLINE static KgePage *
open_page (KgeSlabs *slabs, gsize size)
{
  KgePage *page;
  gsize offset;

  if (slabs->empty == NULL && slabs->unbacked == NULL && !add_chunk (slabs))
    return NULL;
  if (slabs->empty != NULL)
    {
      page = unlink_page (&slabs->empty, slabs->empty);
      slabs->empty_count--;
    }
  else
    {
      page = unlink_page (&slabs->unbacked, slabs->unbacked);
      if (--chunk_of (page)->unbacked_count == 0 && chunk_of (page)->is_huge)
        kge_pages_prefer_huge (chunk_of (page), CHUNK_SIZE, TRUE);
      slabs->backed_count++;
    }

  offset = (page - chunk_of (page)->pages) * KGE_PAGE_BYTES;
  *page = (KgePage){ .untouched = MAX (offset, sizeof (Chunk)),
                     .block_size = size,
                     .size_class = size_class_of (size) };
  page->capacity = (offset + KGE_PAGE_BYTES - page->untouched) / size;
  push_page (&slabs->open[page->size_class], page);
  return page;
}

void *
kge_slabs_alloc (KgeSlabs *slabs, gsize size)
{
  KgePage *page = slabs->open[size_class_of (size)];
  void *block;

  if (G_UNLIKELY (page == NULL) && (page = open_page (slabs, size)) == NULL)
    return NULL;
  block = page->free_blocks;
  if (block != NULL)
    {
      memcpy (&page->free_blocks, block, sizeof block);
      kge_prefetch (page->free_blocks);
    }
  else
    {
      block = (char *) chunk_of (page) + page->untouched;
      page->untouched += size;
    }
  if (++page->used == page->capacity)
    unlink_page (&slabs->open[page->size_class], page);
  return block;
}

static KgePage *
page_of (const void *block)
{
  return &chunk_of (block)->pages[((guintptr) block % CHUNK_SIZE) / KGE_PAGE_BYTES];
}

gboolean
kge_slabs_is_stray (const KgeSlabs *slabs, const void *block)
{
  const KgePage *page = page_of (block);

  return page->used < page->capacity && page != slabs->open[page->size_class];
}

gsize
kge_slabs_measure (const void *block)
{
  return page_of (block)->block_size;
}

gsize
kge_slabs_free (KgeSlabs *slabs, void *block)
{
  KgePage *page = page_of (block);

  memcpy (block, &page->free_blocks, sizeof block);
  page->free_blocks = block;
  if (page->used-- == page->capacity)
    push_page (&slabs->open[page->size_class], page);
  if (page->used == 0)
    {
      push_page (&slabs->empty, unlink_page (&slabs->open[page->size_class], page));
      slabs->empty_count++;
    }
  return page->block_size;
}

static void
give_back_page (KgeSlabs *slabs, KgePage *page)
{
  Chunk *chunk = chunk_of (page);

  push_page (&slabs->unbacked, page);
  slabs->backed_count--;
  if (chunk->unbacked_count == 0 && chunk->is_huge)
    kge_pages_prefer_huge (chunk, CHUNK_SIZE, FALSE);
  if (++chunk->unbacked_count == PAGES_PER_CHUNK)
    {
      for (gsize i = 0; i < PAGES_PER_CHUNK; i++)
        unlink_page (&slabs->unbacked, &chunk->pages[i]);
      kge_pages_unmap (chunk, CHUNK_SIZE);
      slabs->chunk_count--;
    }
  else if (page != chunk->pages)
    kge_pages_discard ((char *) chunk + (page - chunk->pages) * KGE_PAGE_BYTES, KGE_PAGE_BYTES);
}

void
kge_slabs_trim (KgeSlabs *slabs, gsize most)
{
  for (; most > 0 && slabs->empty != NULL; most--, slabs->empty_count--)
    give_back_page (slabs, unlink_page (&slabs->empty, slabs->empty));
  if (most > 0)
    kge_spare_pages_drop (&slabs->next_chunk);
}

static gsize
count_next_pages (const KgeSlabs *slabs)
{
  return slabs->next_chunk != NULL ? PAGES_PER_CHUNK : 0;
}

gsize
kge_slabs_trimmable (const KgeSlabs *slabs)
{
  return slabs->empty_count + count_next_pages (slabs);
}

gsize
kge_slabs_held (const KgeSlabs *slabs)
{
  return (slabs->backed_count + count_next_pages (slabs)) * KGE_PAGE_BYTES;
}
