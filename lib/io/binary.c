/* Reads a range of frames from an array of binary numbers, a tile at a time. */
#include "io/binary.h"

#include "base/failure.h"
#include "io/formats.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only big-endian numbers are reversed");

enum {
    TILE = 1 << 15 /* numbers: few enough to stay in the cache */
};

typedef struct {
    char *numbers;
    double *values;
} tile;

bool tk_binary_is_readable(tk_number_type type)
{
    size_t size = type.size;
    return size == 2 || size == 4 || size == 8 ||
           size == (type.kind == TK_FLOATING ? sizeof(long double) : 1);
}

tk_number_type tk_binary_find_type(const tk_named_type *table, size_t count, const char *name,
                                   bool big_endian)
{
    for (size_t i = 0; i < count; i++)
        if (tk_is_one_of(name, table[i].names))
            return (tk_number_type){table[i].kind, table[i].size, big_endian};
    return (tk_number_type){0};
}

tkgcn_status tk_binary_read_bytes(const tkgcn_series *series, size_t offset, size_t size, void *bytes)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(series->file, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (got < 0)
            return TK_FAIL(TKGCN_ERROR_IO, "cannot read: %m");
        if (got == 0)
            return TK_FAIL(TKGCN_ERROR_FORMAT, "the file is cut: it ends before byte %zu", offset + size);
        done += (size_t)got;
    }
    return TKGCN_OK;
}

void tk_binary_reverse(void *numbers, size_t count, size_t size)
{
    for (char *number = numbers; number < (char *)numbers + count * size; number += size)
        for (size_t i = 0; i < size / 2; i++) {
            char byte = number[i];
            number[i] = number[size - 1 - i];
            number[size - 1 - i] = byte;
        }
}

/* IEEE 754 binary16: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction. */
static float from_half(uint16_t bits)
{
    unsigned exponent = (bits >> 10) & 31U, fraction = bits & 1023U;
    float magnitude =
        exponent ? (float)(1024 + fraction) * (float)(1U << exponent) * 0x1p-25F : (float)fraction * 0x1p-24F;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

#define CONVERT_IF(number_kind, stored, to_double)                                                           \
    for (size_t i = 0; type.kind == (number_kind) && type.size == sizeof(stored) && i < count; i++) {        \
        stored number;                                                                                       \
        memcpy(&number, (const char *)numbers + i * sizeof number, sizeof number);                           \
        if (type.big_endian)                                                                                 \
            tk_binary_reverse(&number, 1, sizeof number);                                                    \
        values[i] = to_double(number);                                                                       \
    }

void tk_binary_convert(tk_number_type type, const void *numbers, size_t count, double *values)
{
    CONVERT_IF(TK_FLOATING, uint16_t, from_half)
    CONVERT_IF(TK_FLOATING, float, (double))
    CONVERT_IF(TK_FLOATING, double, (double))
    CONVERT_IF(TK_FLOATING, long double, (double))
    CONVERT_IF(TK_SIGNED, int8_t, (double))
    CONVERT_IF(TK_SIGNED, int16_t, (double))
    CONVERT_IF(TK_SIGNED, int32_t, (double))
    CONVERT_IF(TK_SIGNED, int64_t, (double))
    CONVERT_IF(TK_UNSIGNED, uint8_t, (double))
    CONVERT_IF(TK_UNSIGNED, uint16_t, (double))
    CONVERT_IF(TK_UNSIGNED, uint32_t, (double))
    CONVERT_IF(TK_UNSIGNED, uint64_t, (double))
}

/* Reads `count` consecutive numbers, from number `first` on. */
static tkgcn_status read_run(const tkgcn_series *series, size_t first, size_t count, tile room, float *values)
{
    const tk_binary_layout *layout = &series->layout;
    size_t size = layout->type.size, start = layout->offset + first * size;
    if (layout->type.kind == TK_FLOATING && size == sizeof *values && !layout->type.big_endian &&
        !layout->scaled)
        return tk_binary_read_bytes(series, start, count * sizeof *values, values);
    for (size_t done = 0; done < count; done += TILE) {
        size_t part = tk_min(TILE, count - done);
        TK_TRY(tk_binary_read_bytes(series, start + done * size, part * size, room.numbers));
        tk_binary_convert(layout->type, room.numbers, part, room.values);
        for (size_t i = 0; i < part; i++)
            values[done + i] =
                (float)(layout->scaled ? room.values[i] * layout->factor + layout->zero : room.values[i]);
    }
    return TKGCN_OK;
}

/* Reads the histories of several nodes at once, so that both the reads and the writes come in runs. */
static tkgcn_status read_transposed(const tkgcn_series *series, size_t first, size_t count, tile room,
                                    tk_arena *arena, float *frames)
{
    size_t frame_count = series->shape[0], node_count = series->shape[1], channel_count = series->shape[2];
    size_t group = tk_max(TILE / frame_count, 1);
    float *histories = tk_arena_allocate(arena, (group - 1) * frame_count + count, sizeof *histories);
    if (!histories)
        return TKGCN_ERROR_MEMORY;
    for (size_t channel = 0; channel < channel_count; channel++)
        for (size_t node = 0; node < node_count; node += group) {
            size_t nodes = tk_min(group, node_count - node);
            TK_TRY(read_run(series, (channel * node_count + node) * frame_count + first,
                            (nodes - 1) * frame_count + count, room, histories));
            for (size_t frame = 0; frame < count; frame++)
                for (size_t i = 0; i < nodes; i++)
                    frames[(frame * node_count + node + i) * channel_count + channel] =
                        histories[i * frame_count + frame];
        }
    return TKGCN_OK;
}

tkgcn_status tk_binary_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames)
{
    size_t width = series->shape[1] * series->shape[2];
    bool transposed = series->layout.frames_fastest;
    TK_SCOPED_ARENA(arena);
    size_t length = transposed ? TILE : tk_min(TILE, count * width);
    tile room = {tk_arena_allocate(&arena, length, series->layout.type.size),
                 tk_arena_allocate(&arena, length, sizeof(double))};
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;
    return transposed ? read_transposed(series, first, count, room, &arena, frames)
                      : read_run(series, first * width, count * width, room, frames);
}
