/* IGB, of openCARP and meshalyzer: `key:value` entries in blocks of 1,024 bytes, a form feed, raw frames. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 1024, MOST_BLOCKS = 64, LINE = 64 };

static const tk_named_type types[] = {
    {"byte", TK_UNSIGNED, 1},
    {"char", TK_SIGNED, 1},
    {"short", TK_SIGNED, 2},
    {"ushort", TK_UNSIGNED, 2},
    {"int", TK_SIGNED, 4},
    {"uint", TK_UNSIGNED, 4},
    {"long", TK_SIGNED, 8},
    {"hfloat", TK_FLOATING, 2},
    {"float|vec3f|vec4f", TK_FLOATING, 4},
    {"double|vec3d|vec4d", TK_FLOATING, 8},
};

/* Writes the key's last value, or an empty text. '#' starts a comment. */
static void find_value(const char *header, const char *key, char value[TK_UNIT_SIZE])
{
    size_t length = strlen(key);
    *value = '\0';
    for (const char *at = header; *at; at += strspn(at, " \t\r\n")) {
        size_t span = strcspn(at, *at == '#' ? "\r\n" : " \t\r\n");
        if (strncmp(at, key, length) == 0 && at[length] == ':')
            tk_format(value, TK_UNIT_SIZE, "%.*s", (int)(span - length - 1), at + length + 1);
        at += span;
    }
}

/* Leaves `number` as it is if the key is absent. */
static tkgcn_status find_number(const char *header, const char *key, double *number)
{
    char value[TK_UNIT_SIZE];
    find_value(header, key, value);
    if (*value && !tk_is_number(value, number))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header's %s is '%s', not a number", key, value);
    return TKGCN_OK;
}

static tkgcn_status read_header(tkgcn_series *series, char *header)
{
    size_t size = tk_min(series->file_size, (size_t)MOST_BLOCKS * BLOCK);
    TK_TRY(tk_binary_read_bytes(series, 0, size, header));
    if (strncmp(header, "\x1F\x8B", 2) == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file is compressed with gzip; unpack it with gunzip");
    char *end = memchr(header, '\f', size);
    series->layout.offset = end ? tk_round_up((size_t)(end + 1 - header), BLOCK) : SIZE_MAX;
    if (series->layout.offset > size)
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "there is no IGB header: blocks of %d bytes that end in a form feed", BLOCK);
    *end = '\0';
    return TKGCN_OK;
}

static tkgcn_status parse_layout(const char *header, tkgcn_series *series)
{
    tk_binary_layout *layout = &series->layout;
    char type[TK_UNIT_SIZE] = "", order[TK_UNIT_SIZE];
    find_value(header, "type", type);
    find_value(header, "systeme", order);
    if (!tk_is_one_of(order, "|little_endian|big_endian"))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header's systeme is '%s', not little_endian or big_endian",
                       order);
    if (!*order)
        tk_notice(&series->notices, "the header gives no byte order, so it is taken to be little-endian");
    layout->type = tk_binary_find_type(types, TK_COUNT(types), type, tk_is_one_of(order, "big_endian"));
    if (layout->type.size == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header's type is '%s', but a series holds floats or integers",
                       type);
    series->rank = tk_is_one_of(type, "vec3f|vec3d|vec4f|vec4d") ? 3 : 2;
    series->shape[2] = series->rank == 3 ? (size_t)(type[3] - '0') : 1;
    layout->factor = 1;
    TK_TRY(find_number(header, "facteur", &layout->factor));
    TK_TRY(find_number(header, "zero", &layout->zero));
    layout->scaled = layout->factor != 1 || layout->zero != 0;
    for (const char *axis = "x\0y\0z\0"; *axis; axis += 2) {
        double length = *axis == 'x' ? 0 : 1;
        TK_TRY(find_number(header, axis, &length));
        if (!tk_is_whole(length, 1, INT32_MAX))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "the header's %s is %g, not a count of nodes", axis, length);
        series->shape[1] = tk_product(series->shape[1], (size_t)length);
    }
    return TKGCN_OK;
}

/* An unfinished run holds fewer frames than it declares, so the file's size counts them. */
static tkgcn_status count_frames(tkgcn_series *series, double declared)
{
    size_t held = series->file_size - series->layout.offset;
    size_t frame_size = tk_product(series->shape[1], series->shape[2] * series->layout.type.size);
    series->shape[0] = held / tk_max(frame_size, 1);
    if (series->shape[0] == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "the file is cut: a frame of %zu nodes takes %zu bytes, but %zu follow the header",
                       series->shape[1], frame_size, held);
    bool partial = held != series->shape[0] * frame_size;
    if ((double)series->shape[0] != declared || partial)
        tk_notice(&series->notices, "the header declares %.15g frames, but the file holds %zu%s", declared,
                  series->shape[0], partial ? " and part of another, which is left out" : "");
    return TKGCN_OK;
}

tkgcn_status tk_igb_open(tkgcn_series *series)
{
    TK_SCOPED_ARENA(arena);
    char *header = tk_arena_allocate(&arena, (size_t)MOST_BLOCKS * BLOCK + 1, 1);
    TK_TRY(header ? read_header(series, header) : TKGCN_ERROR_MEMORY);
    TK_TRY(parse_layout(header, series));
    tk_labels *labels = &series->labels;
    double declared = 1, duration = 0;
    TK_TRY(find_number(header, "t", &declared));
    TK_TRY(find_number(header, "dim_t", &duration));
    labels->time_step = declared >= 2 ? duration / (declared - 1) : 0;
    TK_TRY(find_number(header, "inc_t", &labels->time_step));
    TK_TRY(find_number(header, "org_t", &labels->start_time));
    if (labels->time_step < 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the header's time step is %g", labels->time_step);
    find_value(header, "unites", labels->unit);
    find_value(header, "unites_t", labels->time_unit);
    return count_frames(series, declared);
}

/* A value ends at a space. */
static void print_unit(tk_list *header, const char *key, const char *unit)
{
    if (!*unit)
        return;
    tk_list_print(header, "%s:", key);
    for (; *unit; unit++)
        tk_list_add(header, *unit == ' ' ? "_" : unit, 1);
    tk_list_print(header, "\r\n");
}

static const char *const written_types[] = {[1] = "float", [3] = "vec3f", [4] = "vec4f"};

tkgcn_status tk_igb_check_channels(size_t count)
{
    if (count >= TK_COUNT(written_types) || !written_types[count])
        return TK_FAIL(TKGCN_ERROR_SHAPE, "IGB holds 1, 3 or 4 channels, not %zu; write .npy or .pvd", count);
    return TKGCN_OK;
}

/* meshalyzer needs lines of at most 70 characters that end in CR LF. */
tkgcn_status tk_igb_write(const tkgcn_writer *writer, const char *path)
{
    const size_t *shape = writer->shape;
    const tk_labels *labels = &writer->labels;
    TK_TRY(tk_igb_check_channels(shape[2]));
    TK_SCOPED_LIST(header);
    tk_list_print(&header, "x:%zu y:1 z:1 t:%zu\r\ntype:%s systeme:little_endian\r\n", shape[1], shape[0],
                  written_types[shape[2]]);
    if (labels->time_step > 0)
        tk_list_print(&header, "org_t:%.15g\r\ninc_t:%.15g dim_t:%.15g\r\n", labels->start_time,
                      labels->time_step, labels->time_step * (double)(shape[0] - 1));
    print_unit(&header, "unites", labels->unit);
    print_unit(&header, "unites_t", labels->time_unit);
    while (header.size + LINE + 2 < BLOCK - 2 && !header.failed)
        tk_list_print(&header, "%*s\r\n", LINE, "");
    tk_list_print(&header, "%*s\r\n\f", (int)(BLOCK - 3 - header.size), "");
    TK_TRY(tk_list_status(&header));
    size_t size = shape[0] * shape[1] * shape[2] * sizeof(float);
    return tk_file_replace(path, (tk_bytes[]){{header.items, header.size}, {writer->fields[0].frames, size}},
                           2);
}
