/* Finds a font with Fontconfig, and draws it with FreeType. */
#include "picture/text.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <string.h>

outcome typeface_open(typeface *font)
{
    FcPattern *wish = FcNameParse((const FcChar8 *)"DejaVu Sans,sans-serif:scalable=true"), *match = NULL;
    if (wish && FcConfigSubstitute(NULL, wish, FcMatchPattern)) {
        FcResult result = FcResultNoMatch;
        FcDefaultSubstitute(wish);
        match = FcFontMatch(NULL, wish, &result);
    }
    FcChar8 *path = NULL;
    const int opened = match && FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch &&
                       FT_Init_FreeType(&font->library) == 0 &&
                       FT_New_Face(font->library, (const char *)path, 0, &font->face) == 0;
    FcPatternDestroy(match);
    FcPatternDestroy(wish);
    FcFini();
    return opened ? SUCCESS
                  : FAIL(FAILURE, "found no font for the labels; install one, such as fonts-dejavu-core");
}

void typeface_close(typeface *font)
{
    FT_Done_FreeType(font->library);
}

static void stamp(canvas *image, const FT_GlyphSlotRec *glyph, int x, int baseline)
{
    const FT_Bitmap *shape = &glyph->bitmap;
    for (int row = 0; row < (int)shape->rows; row++)
        for (int column = 0; column < (int)shape->width; column++)
            canvas_blend(image, x + glyph->bitmap_left + column, baseline - glyph->bitmap_top + row, grey(25),
                         shape->buffer[row * shape->pitch + column] / 255.0F);
}

/* Returns the width. With no image, it only measures. The pen moves in 64ths of a pixel. */
static int set_line(canvas *image, FT_Face face, int size, int x, int baseline, const char *text)
{
    const FT_Int32 flags = FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP | (image ? FT_LOAD_RENDER : 0);
    FT_Pos pen = 0;
    FT_Set_Pixel_Sizes(face, 0, (FT_UInt)size);
    for (int left = (int)strlen(text), used = 0; left > 0; text += used, left -= used) {
        FcChar32 character = 0;
        if ((used = FcUtf8ToUcs4((const FcChar8 *)text, &character, left)) <= 0)
            used = 1, character = 0xFFFD; /* the replacement character */
        FT_Set_Transform(face, NULL, &(FT_Vector){pen % 64, 0});
        if (FT_Load_Char(face, character, flags) != 0)
            continue;
        if (image)
            stamp(image, face->glyph, x + (int)(pen / 64), baseline);
        pen += face->glyph->linearHoriAdvance / 1024;
    }
    return (int)((pen + 63) / 64);
}

int text_width(const typeface *font, int size, const char *text)
{
    return set_line(NULL, font->face, size, 0, 0, text);
}

void text_draw(canvas *image, const typeface *font, int size, int x, int y, alignment side, const char *text)
{
    set_line(image, font->face, size, x - text_width(font, size, text) * (int)side / 2, y + size * 3 / 8,
             text);
}
