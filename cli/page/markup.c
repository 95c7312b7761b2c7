/* Escapes text, and embeds pictures. */
#include "page/markup.h"

#include "picture/encode.h"

#include <stdlib.h>
#include <string.h>

void write_text(FILE *page, const char *text)
{
    for (; *text; text++)
        if (strchr("&<>\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, page);
}

void write_between(FILE *page, const char *before, const char *text, const char *after)
{
    fputs(before, page);
    write_text(page, text);
    fputs(after, page);
}

static void write_base64(FILE *page, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', page);
    }
}

/* It is shown at half its size or less, so that it is sharp on a fine screen and in print. */
outcome write_figure(FILE *page, const figure *grid, scene *stage, const char *description)
{
    canvas image = {0};
    void *bytes = NULL;
    size_t size = 0;
    TRY(scene_frame(stage, 0, grid->rows, grid->columns, false));
    outcome result = figure_draw(grid, stage, &image);
    if (result == SUCCESS && (result = encode_png(&image, &bytes, &size)) == SUCCESS) {
        write_between(page, "<img alt=\"", description, "\" ");
        fprintf(page, "width=\"%d\" src=\"data:image/png;base64,", image.width / 2);
        write_base64(page, bytes, size);
        fputs("\">\n", page);
    }
    free(bytes);
    canvas_free(&image);
    return result;
}
