/* Reads a range of frames from an array of binary numbers, a tile at a time. */
#include "io/binary.h"

#include "base/failure.h"
#include "io/formats.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only big-endian numbers are reversed");

enum {
    TILE = 1 << 16 /* numbers: few enough to stay in the cache */
};

bool tk_binary_is_readable(const tk_binary_layout *layout)
{
    size_t size = layout->size;
    return size == 2 || size == 4 || size == 8 ||
           size == (layout->kind == TK_FLOATING ? sizeof(long double) : 1);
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

static void reverse_each(char *numbers, size_t count, size_t size)
{
    for (char *number = numbers; number < numbers + count * size; number += size)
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

#define CONVERT_IF(number_kind, type, to_float)                                                              \
    for (size_t i = 0; kind == (number_kind) && size == sizeof(type) && i < count; i++)                      \
    values[i] = to_float(((const type *)numbers)[i])

static void convert(tk_number_kind kind, size_t size, const void *numbers, size_t count, float *values)
{
    CONVERT_IF(TK_FLOATING, uint16_t, from_half);
    CONVERT_IF(TK_FLOATING, float, (float));
    CONVERT_IF(TK_FLOATING, double, (float));
    CONVERT_IF(TK_FLOATING, long double, (float));
    CONVERT_IF(TK_SIGNED, int8_t, (float));
    CONVERT_IF(TK_SIGNED, int16_t, (float));
    CONVERT_IF(TK_SIGNED, int32_t, (float));
    CONVERT_IF(TK_SIGNED, int64_t, (float));
    CONVERT_IF(TK_UNSIGNED, uint8_t, (float));
    CONVERT_IF(TK_UNSIGNED, uint16_t, (float));
    CONVERT_IF(TK_UNSIGNED, uint32_t, (float));
    CONVERT_IF(TK_UNSIGNED, uint64_t, (float));
}

/* Reads `count` consecutive numbers, from number `first` on. `tile` has room for TILE of them. */
static tkgcn_status read_run(const tkgcn_series *series, size_t first, size_t count, void *tile,
                             float *values)
{
    const tk_binary_layout *layout = &series->layout;
    size_t start = layout->offset + first * layout->size;
    if (layout->kind == TK_FLOATING && layout->size == sizeof *values && !layout->big_endian)
        return tk_binary_read_bytes(series, start, count * sizeof *values, values);
    for (size_t done = 0; done < count; done += TILE) {
        size_t part = tk_min(TILE, count - done);
        TK_TRY(tk_binary_read_bytes(series, start + done * layout->size, part * layout->size, tile));
        if (layout->big_endian)
            reverse_each(tile, part, layout->size);
        convert(layout->kind, layout->size, tile, part, values + done);
    }
    return TKGCN_OK;
}

/* Reads the histories of several nodes at once, so that both the reads and the writes come in runs. */
static tkgcn_status read_transposed(const tkgcn_series *series, size_t first, size_t count, void *tile,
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
                            (nodes - 1) * frame_count + count, tile, histories));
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
    void *tile =
        tk_arena_allocate(&arena, transposed ? TILE : tk_min(TILE, count * width), series->layout.size);
    if (!tile)
        return TKGCN_ERROR_MEMORY;
    return transposed ? read_transposed(series, first, count, tile, &arena, frames)
                      : read_run(series, first * width, count * width, tile, frames);
}
