/* Animated GIF, through cgif. All frames share one palette, so that no colour flickers. */
#include "picture/encode.h"

#include <cgif.h>
#include <math.h>
#include <stdlib.h>

enum {
    COLOURS = 255,  /* the last index stands for a pixel that does not change */
    BINS = 1 << 18, /* six bits of each channel */
    SAMPLED_FRAMES = 8,
    HUNDREDTHS_A_FRAME = 4,
};

typedef struct {
    uint8_t colours[COLOURS][3];
    uint32_t counts[BINS];
    uint8_t nearest[BINS];
    int32_t distances[BINS]; /* squared, to the nearest colour */
} palette;

static size_t bin_of(const uint8_t *pixel)
{
    return (size_t)(pixel[0] >> 2) << 12 | (size_t)(pixel[1] >> 2) << 6 | pixel[2] >> 2;
}

/* Black and white stay what they are. */
static int level_of(size_t bin, size_t channel)
{
    const int level = (int)(bin >> (12 - 6 * channel) & 63);
    return level << 2 | level >> 4;
}

/* Starts with white, and then always adds the colour that is worst served. The root of its count weighs it,
 * so that both wide shaded areas and thin wavefronts get their share. */
static void choose_colours(palette *table)
{
    for (size_t added = 0, next = BINS - 1; added < COLOURS; added++) {
        uint8_t *chosen = table->colours[added];
        for (size_t channel = 0; channel < 3; channel++)
            chosen[channel] = (uint8_t)level_of(next, channel);
        float worst = 0;
        for (size_t bin = 0; bin < BINS; bin++) {
            const int red = level_of(bin, 0) - chosen[0], green = level_of(bin, 1) - chosen[1],
                      blue = level_of(bin, 2) - chosen[2],
                      distance = 3 * red * red + 4 * green * green + 2 * blue * blue;
            if (added == 0 || distance < table->distances[bin])
                table->distances[bin] = distance, table->nearest[bin] = (uint8_t)added;
            const float need =
                table->counts[bin] ? sqrtf((float)table->counts[bin]) * (float)table->distances[bin] : 0;
            if (need > worst)
                worst = need, next = bin;
        }
    }
}

static int write_bytes(void *stream, const uint8_t *bytes, const size_t size)
{
    return fwrite(bytes, 1, size, stream) == size ? 0 : -1;
}

static outcome add_frame(CGIF *film, const palette *table, canvas *image)
{
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++)
        image->pixels[i] = table->nearest[bin_of(image->pixels + 3 * i)];
    CGIF_FrameConfig frame = {.pImageData = image->pixels,
                              .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
                              .delay = HUNDREDTHS_A_FRAME};
    return cgif_addframe(film, &frame) == CGIF_OK ? SUCCESS
                                                  : FAIL(FAILURE, "cannot encode a frame of the GIF");
}

static outcome write_film(FILE *stream, palette *table, canvas *image, frame_drawer *draw, void *user,
                          size_t frame_count)
{
    for (size_t index = 0; index < frame_count; index += (frame_count - 1) / SAMPLED_FRAMES + 1) {
        TRY(draw(user, index, image));
        for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++)
            table->counts[bin_of(image->pixels + 3 * i)]++;
    }
    choose_colours(table);
    CGIF *film = cgif_newgif(&(CGIF_Config){.pGlobalPalette = *table->colours,
                                            .attrFlags = CGIF_ATTR_IS_ANIMATED,
                                            .width = (uint16_t)image->width,
                                            .height = (uint16_t)image->height,
                                            .numGlobalPaletteEntries = COLOURS,
                                            .pWriteFn = write_bytes,
                                            .pContext = stream});
    if (!film)
        return FAIL(FAILURE, "cannot start a GIF");
    outcome result = SUCCESS;
    for (size_t index = 0; result == SUCCESS && index < frame_count; index++)
        if ((result = draw(user, index, image)) == SUCCESS)
            result = add_frame(film, table, image);
    return cgif_close(film) != CGIF_OK && result == SUCCESS ? FAIL(FAILURE, "cannot finish the GIF") : result;
}

outcome encode_gif(FILE *stream, canvas *image, frame_drawer *draw, void *user, size_t frame_count)
{
    palette *table = calloc(1, sizeof *table);
    const outcome result =
        table ? write_film(stream, table, image, draw, user, frame_count) : FAIL(FAILURE, "out of memory");
    free(table);
    return result;
}
