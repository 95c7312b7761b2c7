/* The one way to allocate. */
#include "base/memory.h"

#include "base/failure.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

struct tk_block {
    struct tk_block *older;
    void *memory;
};

void *tk_allocate(size_t count, size_t size)
{
    size_t bytes = tk_max(tk_product(count, size), 1);
    bool huge = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (bytes > PTRDIFF_MAX || posix_memalign(&memory, huge ? HUGE_PAGE : TK_ALIGNMENT, bytes) != 0) {
        tk_set_message("out of memory: could not allocate %zu items of %zu bytes", count, size);
        return NULL;
    }
    /* Huge pages spare most page faults and TLB misses. This is advice, so it may be ignored. */
    if (huge)
        (void)madvise(memory, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
    return memset(memory, 0, bytes);
}

static void *filled(void *memory, const void *source, size_t bytes)
{
    return memory && bytes ? memcpy(memory, source, bytes) : memory;
}

void *tk_duplicate(const void *source, size_t count, size_t size)
{
    return filled(tk_allocate(count, size), source, count * size);
}

void tk_free(void *memory)
{
    free(memory);
}

void *tk_arena_allocate(tk_arena *arena, size_t count, size_t size)
{
    struct tk_block *block = arena->failed ? NULL : tk_allocate(1, sizeof *block);
    void *memory = block ? tk_allocate(count, size) : NULL;
    if (!memory) {
        tk_free(block);
        arena->failed = true;
        return NULL;
    }
    *block = (struct tk_block){arena->newest, memory};
    arena->newest = block;
    return memory;
}

void *tk_arena_duplicate(tk_arena *arena, const void *source, size_t count, size_t size)
{
    return filled(tk_arena_allocate(arena, count, size), source, count * size);
}

void tk_arena_free(tk_arena *arena)
{
    while (arena->newest) {
        struct tk_block *block = arena->newest;
        arena->newest = block->older;
        tk_free(block->memory);
        tk_free(block);
    }
    arena->failed = false;
}
