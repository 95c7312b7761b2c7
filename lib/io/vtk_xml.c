/* Finds the arrays of a .vtu or .vtp file. */
#include "io/vtk.h"

#include "base/failure.h"
#include "base/number.h"
#include "io/xml.h"

#include <string.h>

/* The depths of the elements. */
enum { ROOT, DATASET, PIECE, SECTION, ARRAY, KEY };

static const tk_named_type types[] = {
    {"Int8|Char", TK_SIGNED, 1}, {"Int16", TK_SIGNED, 2},    {"Int32", TK_SIGNED, 4},
    {"Int64", TK_SIGNED, 8},     {"UInt8", TK_UNSIGNED, 1},  {"UInt16", TK_UNSIGNED, 2},
    {"UInt32", TK_UNSIGNED, 4},  {"UInt64", TK_UNSIGNED, 8}, {"Float32", TK_FLOATING, 4},
    {"Float64", TK_FLOATING, 8},
};

static const char *const section_names[TK_VTK_OTHER] = {"Verts", "Lines",  "Polys",     "Strips",
                                                        "Cells", "Points", "PointData", "CellData"};

typedef struct {
    tk_vtk_file *file;
    bool in_piece, in_unit;
    tk_vtk_section section;
    const char *scalars; /* the name of the section's active array */
    tk_vtk_array *array; /* the open one, or NULL */
} reader;

/* Leaves `count` as it is if the attribute is absent. */
static tkgcn_status read_count(const tk_xml_event *tag, const char *name, size_t *count)
{
    const char *text = tk_xml_attribute(tag, name), *end = NULL;
    if (!*text)
        return TKGCN_OK;
    double number = tk_scan_number(text, &end);
    if (end == text || end[strspn(end, " ")] || !tk_is_whole(number, 0, 0x1p53))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%s is '%.40s', not a count", name, text);
    *count = (size_t)number;
    return TKGCN_OK;
}

static tkgcn_status read_root(const tk_xml_event *tag, tk_vtk_file *file)
{
    const char *type = tk_xml_attribute(tag, "type"), *compressor = tk_xml_attribute(tag, "compressor");
    const char *order = tk_xml_attribute(tag, "byte_order"), *header = tk_xml_attribute(tag, "header_type");
    if (strcmp(tag->name, "VTKFile") != 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the root element is %.40s, not VTKFile", tag->name);
    if (!tk_is_one_of(type, "UnstructuredGrid|PolyData"))
        return TK_FAIL(
            TKGCN_ERROR_FORMAT,
            "VTK's type '%.40s' is not read; apply ParaView's Append Datasets filter and save as .vtu", type);
    if (!tk_is_one_of(compressor, "|vtkZLibDataCompressor"))
        return TK_FAIL(
            TKGCN_ERROR_FORMAT,
            "the compressor %.40s is not read; save the file from ParaView with ZLib or no compressor",
            compressor);
    if (!tk_is_one_of(order, "|LittleEndian|BigEndian") ||
        !tk_is_one_of(header, "|UInt32|UInt64|Int32|Int64"))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "byte_order '%.40s' or header_type '%.40s' is unknown", order,
                       header);
    file->compressed = *compressor;
    file->header_type =
        (tk_number_type){TK_UNSIGNED, strstr(header, "64") ? 8 : 4, tk_is_one_of(order, "BigEndian")};
    return TKGCN_OK;
}

static tkgcn_status read_piece(const tk_xml_event *tag, tk_vtk_file *file)
{
    tk_vtk_piece piece = {.first_array = file->arrays.size / sizeof(tk_vtk_array)};
    for (size_t section = 0; section <= TK_VTK_POINTS; section++) {
        char name[TK_UNIT_SIZE];
        tk_format(name, sizeof name, "NumberOf%s", section_names[section]);
        TK_TRY(read_count(tag, name, &piece.counts[section]));
    }
    tk_list_add(&file->pieces, &piece, sizeof piece);
    return tk_list_status(&file->pieces);
}

static tkgcn_status read_section(const tk_xml_event *tag, reader *xml)
{
    for (xml->section = 0; xml->section < TK_VTK_OTHER; xml->section++)
        if (strcmp(tag->name, section_names[xml->section]) == 0)
            break;
    xml->scalars = tk_keep_text(&xml->file->arena, tk_xml_attribute(tag, "Scalars"));
    return xml->scalars ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status read_array(const tk_xml_event *tag, reader *xml)
{
    const char *format = tk_xml_attribute(tag, "format"), *name = tk_xml_attribute(tag, "Name");
    if (!tk_is_one_of(format, "|ascii|binary|appended"))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "an array's format is '%.40s', not ascii, binary or appended",
                       format);
    tk_vtk_array array = {
        .section = xml->section,
        .name = xml->section == TK_VTK_POINTS ? "Points" : name,
        .type = tk_binary_find_type(types, TK_COUNT(types), tk_xml_attribute(tag, "type"),
                                    xml->file->header_type.big_endian),
        .component_count = 1,
        .stated_length = SIZE_MAX,
        .active = *name && strcmp(name, xml->scalars) == 0,
        .encoding = tk_is_one_of(format, "|ascii") ? TK_VTK_TEXT : TK_VTK_BASE64,
        .appended = tk_is_one_of(format, "appended"),
    };
    TK_TRY(read_count(tag, "NumberOfComponents", &array.component_count));
    TK_TRY(read_count(tag, "offset", &array.offset));
    xml->array = tk_vtk_add_array(xml->file, array);
    return xml->array ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

/* What follows the underscore is not XML, so the parse ends here. */
static tkgcn_status read_appended(const tk_xml_event *tag, tk_vtk_file *file)
{
    const char *start = tag->source + strcspn(tag->source, ">");
    start += strspn(start, "> \t\r\n");
    if (*start++ != '_')
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the appended data do not start with an underscore");
    bool raw = tk_is_one_of(tk_xml_attribute(tag, "encoding"), "raw");
    tk_vtk_array *arrays = file->arrays.items;
    for (size_t i = 0; i < file->arrays.size / sizeof *arrays; i++)
        if (arrays[i].appended) {
            arrays[i].data = start + tk_min(arrays[i].offset, (size_t)(file->end - start));
            arrays[i].encoding = raw ? TK_VTK_RAW : TK_VTK_BASE64;
        }
    return TKGCN_CANCELLED;
}

static void take_text(const tk_xml_event *text, reader *xml)
{
    tk_vtk_array *array = xml->array;
    for (size_t i = 0; text->depth == ARRAY && !array->appended && !array->data && i < text->length; i++)
        if (!tk_is_space(text->text[i]))
            array->data = text->source;
    size_t length = strlen(array->unit);
    if (text->depth == KEY && xml->in_unit)
        tk_format(array->unit + length, sizeof array->unit - length, "%.*s", (int)text->length, text->text);
}

static tkgcn_status take_event(const tk_xml_event *event, void *user)
{
    reader *xml = user;
    if (!event->name) {
        if (xml->array)
            take_text(event, xml);
        return TKGCN_OK;
    }
    xml->array = event->depth > ARRAY ? xml->array : NULL;
    xml->in_unit = strcmp(tk_xml_attribute(event, "name"), "UNITS_LABEL") == 0;
    if (event->depth <= PIECE)
        xml->in_piece = event->depth == PIECE && strcmp(event->name, "Piece") == 0;
    if (event->depth == ROOT)
        return read_root(event, xml->file);
    if (event->depth == DATASET && strcmp(event->name, "AppendedData") == 0)
        return read_appended(event, xml->file);
    if (!xml->in_piece || event->depth > ARRAY)
        return TKGCN_OK;
    if (event->depth == PIECE)
        return read_piece(event, xml->file);
    return event->depth == SECTION ? read_section(event, xml) : read_array(event, xml);
}

tkgcn_status tk_vtk_parse_xml(tk_vtk_file *file)
{
    return tk_xml_parse(file->start, (size_t)(file->end - file->start), take_event, &(reader){.file = file});
}
