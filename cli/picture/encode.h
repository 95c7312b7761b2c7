/* Images as PNG and animated GIF. */
#pragma once

#include "picture/canvas.h"

#include <stdio.h>

/* Replaces the image by frame `index` of a film. All its frames have one size. */
typedef outcome frame_drawer(void *user, size_t index, canvas *image);

/* The caller frees `*bytes`, also after a failure. */
outcome encode_png(const canvas *image, void **bytes, size_t *size);

/* `image` is room to draw in. Some frames are drawn twice. */
outcome encode_gif(FILE *stream, canvas *image, frame_drawer *draw, void *user, size_t frame_count);
