/* Arrays and texts that grow at their end. */
#include "io/list.h"

#include "base/memory.h"
#include "base/number.h"

#include <string.h>

void *tk_list_extend(tk_list *list, size_t size)
{
    if (list->failed)
        return NULL;
    if (!list->items || size > list->capacity - list->size) {
        size_t capacity = tk_max(size > PTRDIFF_MAX ? SIZE_MAX : list->size + size, 2 * list->capacity);
        void *larger = tk_allocate(capacity, 1);
        list->failed = !larger;
        if (!larger)
            return NULL;
        if (list->items)
            memcpy(larger, list->items, list->size);
        tk_free(list->items);
        list->items = larger, list->capacity = capacity;
    }
    list->size += size;
    return (char *)list->items + list->size - size;
}

void tk_list_add(tk_list *list, const void *items, size_t size)
{
    void *added = size > 0 ? tk_list_extend(list, size) : NULL;
    if (added)
        memcpy(added, items, size);
}

void tk_list_print(tk_list *list, const char *format, ...)
{
    for (size_t room = 128;;) {
        char *text = tk_list_extend(list, room);
        if (!text)
            return;
        va_list arguments;
        va_start(arguments, format);
        size_t length = tk_vformat(text, room, format, arguments);
        va_end(arguments);
        list->size -= length < room ? room - length : room;
        if (length < room)
            return;
        room = length + 1;
    }
}

void tk_list_free(tk_list *list)
{
    tk_free(list->items);
    *list = (tk_list){0};
}

void tk_list_print_reals(tk_list *list, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char text[TK_REAL_TEXT_SIZE];
        tk_format_real(text, values[i]);
        tk_list_print(list, "%s%s", i > 0 ? " " : "", text);
    }
}
