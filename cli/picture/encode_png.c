/* PNG, through libpng. */
#include "picture/encode.h"

#include <png.h>
#include <stdlib.h>

outcome encode_png(const canvas *image, void **bytes, size_t *size)
{
    png_image form = {.version = PNG_IMAGE_VERSION,
                      .width = (png_uint_32)image->width,
                      .height = (png_uint_32)image->height,
                      .format = PNG_FORMAT_RGB};
    *size = PNG_IMAGE_PNG_SIZE_MAX(form);
    if (!(*bytes = malloc(*size)))
        return FAIL(FAILURE, "out of memory");
    if (!png_image_write_to_memory(&form, *bytes, size, 0, image->pixels, 0, NULL))
        return FAIL(FAILURE, "cannot encode the picture: %s", form.message);
    return SUCCESS;
}
