/* Writes VTK files: .vtu and .vtp in compressed base64, which is well-formed XML, and binary legacy 4.2. */
#include "io/vtk.h"

#include "base/failure.h"
#include "io/batch.h"
#include "io/xml.h"

#include <string.h>
#include <zlib.h>

static void print_base64(tk_list *text, const void *data, size_t size)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    char *next = tk_list_extend(text, 4 * tk_divide_up(size, 3));
    for (size_t i = 0; next && i < size; i += 3) {
        uint8_t three[3] = {0};
        memcpy(three, bytes + i, tk_min(3, size - i));
        uint32_t bits = (uint32_t)three[0] << 16 | (uint32_t)three[1] << 8 | three[2];
        for (size_t j = 0; j < 4; j++)
            *next++ = (char)(i + j <= size ? letters[bits >> (18 - 6 * j) & 63] : '=');
    }
}

typedef struct {
    const char *type, *name;
    size_t component_count;
    const void *data;
    size_t size;
    const char *unit; /* may be NULL */
} array;

/* One compressed block holds all. */
static void print_array(tk_list *text, array numbers)
{
    uLongf size = compressBound(numbers.size);
    uint8_t *packed = tk_allocate(size, 1);
    if (!packed || compress2(packed, &size, numbers.data, numbers.size, Z_BEST_SPEED) != Z_OK) {
        tk_set_message("out of memory to compress %zu bytes", numbers.size);
        text->failed = true;
    }
    const uint64_t header[] = {numbers.size > 0, numbers.size, 0, size};
    tk_list_print(text, "<DataArray type=\"%s\" Name=\"", numbers.type);
    tk_xml_print(text, numbers.name);
    if (numbers.component_count > 1)
        tk_list_print(text, "\" NumberOfComponents=\"%zu", numbers.component_count);
    tk_list_print(text, "\" format=\"binary\">\n");
    print_base64(text, header, (3 + header[0]) * sizeof *header);
    if (packed && numbers.size > 0)
        print_base64(text, packed, size);
    tk_free(packed);
    if (numbers.unit && *numbers.unit) {
        tk_list_print(text, "\n<InformationKey name=\"UNITS_LABEL\" location=\"vtkDataArray\">");
        tk_xml_print(text, numbers.unit);
        tk_list_print(text, "</InformationKey>");
    }
    tk_list_print(text, "\n</DataArray>\n");
}

static void print_list(tk_list *text, const char *type, const char *name, size_t component_count,
                       const tk_list *list)
{
    print_array(text, (array){type, name, component_count, list->items, list->size, NULL});
}

static const char *section_of(const tkgcn_mesh *mesh, bool polydata)
{
    return polydata ? (mesh->corner_count ? "Polys" : "Lines") : "Cells";
}

/* Fibres and regions have the names that openCARP's tools give them. */
void tk_vtk_print_geometry(tk_list *text, const tkgcn_mesh *mesh, bool polydata)
{
    tk_list_print(text, "<CellData>\n");
    if (mesh->fibres.size > 0)
        print_list(text, "Float64", "fiber", 3, &mesh->fibres);
    if (mesh->regions.size > 0)
        print_list(text, "Int32", "elemTag", 1, &mesh->regions);
    if (mesh->weights.size > 0)
        print_list(text, "Float64", "weight", 1, &mesh->weights);
    tk_list_print(text, "</CellData>\n<Points>\n");
    print_list(text, "Float64", "Points", 3, &mesh->points);
    tk_list_print(text, "</Points>\n<%s>\n", section_of(mesh, polydata));
    print_list(text, "Int32", "connectivity", 1, &mesh->corners);
    print_list(text, "Int64", "offsets", 1, &mesh->ends);
    if (!polydata)
        print_list(text, "UInt8", "types", 1, &mesh->types);
    tk_list_print(text, "</%s>\n", section_of(mesh, polydata));
}

void tk_vtk_print_file(tk_list *text, const tkgcn_mesh *mesh, bool polydata, const tk_list *geometry,
                       const tkgcn_writer *writer, size_t frame)
{
    const char *type = polydata ? "PolyData" : "UnstructuredGrid";
    tk_list_print(text,
                  "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"LittleEndian\" "
                  "header_type=\"UInt64\" compressor=\"vtkZLibDataCompressor\">\n<%s>\n"
                  "<Piece NumberOfPoints=\"%zu\" NumberOf%s=\"%zu\">\n",
                  type, type, mesh->node_count, section_of(mesh, polydata), tk_mesh_cell_count(mesh));
    if (writer) {
        size_t length = writer->shape[1] * writer->shape[2];
        tk_list_print(text, "<PointData Scalars=\"");
        tk_xml_print(text, writer->fields[0].name);
        tk_list_print(text, "\">\n");
        for (size_t i = 0; i < writer->field_count; i++)
            print_array(text, (array){"Float32", writer->fields[i].name, writer->shape[2],
                                      writer->fields[i].frames + frame * length, length * sizeof(float),
                                      writer->labels.unit});
        tk_list_print(text, "</PointData>\n");
    }
    text->failed |= geometry->failed;
    tk_list_add(text, geometry->items, geometry->size);
    tk_list_print(text, "</Piece>\n</%s>\n</VTKFile>\n", type);
}

static tkgcn_status write_xml(const tkgcn_mesh *mesh, bool polydata, const char *path)
{
    TK_SCOPED_LIST(geometry);
    TK_SCOPED_LIST(text);
    tk_vtk_print_geometry(&geometry, mesh, polydata);
    tk_vtk_print_file(&text, mesh, polydata, &geometry, NULL, 0);
    return tk_save(path, &text);
}

tkgcn_status tk_vtu_write(const tkgcn_mesh *mesh, const char *path)
{
    return write_xml(mesh, false, path);
}

tkgcn_status tk_vtp_write(const tkgcn_mesh *mesh, const char *path)
{
    return write_xml(mesh, true, path);
}

static void add_big_endian(tk_list *text, const void *numbers, size_t count, size_t size)
{
    void *added = count > 0 ? tk_list_extend(text, count * size) : NULL;
    if (added)
        tk_binary_reverse(memcpy(added, numbers, count * size), count, size);
}

/* They are floats if that loses nothing. */
static void add_legacy_points(tk_list *text, const tkgcn_mesh *mesh)
{
    const double *points = mesh->points.items;
    size_t length = 3 * mesh->node_count;
    bool single = true;
    for (size_t i = 0; i < length; i++)
        single &= (float)points[i] == points[i];
    tk_list_print(text, "POINTS %zu %s\n", mesh->node_count, single ? "float" : "double");
    for (size_t i = 0; single && i < length; i++)
        add_big_endian(text, &(float){(float)points[i]}, 1, sizeof(float));
    if (!single)
        add_big_endian(text, points, length, sizeof *points);
}

static void add_legacy_field(tk_list *text, const char *name, size_t component_count, size_t size,
                             const tk_list *list)
{
    if (list->size == 0)
        return;
    tk_list_print(text, "%s %zu %zu %s\n", name, component_count, list->size / size / component_count,
                  size == sizeof(double) ? "double" : "int");
    add_big_endian(text, list->items, list->size / size, size);
    tk_list_add(text, "\n", 1);
}

tkgcn_status tk_vtk_write(const tkgcn_mesh *mesh, const char *path)
{
    TK_SCOPED_LIST(text);
    size_t count = tk_mesh_cell_count(mesh);
    tk_list_print(&text, "# vtk DataFile Version 4.2\nmesh\nBINARY\nDATASET UNSTRUCTURED_GRID\n");
    add_legacy_points(&text, mesh);
    tk_list_print(&text, "\nCELLS %zu %zu\n", count, count + mesh->corners.size / sizeof(int32_t));
    for (size_t i = 0; i < count; i++) {
        tk_cell cell = tk_mesh_cell(mesh, i);
        add_big_endian(&text, &(int32_t){(int32_t)cell.count}, 1, sizeof(int32_t));
        add_big_endian(&text, cell.nodes, cell.count, sizeof(int32_t));
    }
    tk_list_print(&text, "\nCELL_TYPES %zu\n", count);
    for (size_t i = 0; i < count; i++)
        add_big_endian(&text, &(int32_t){(int32_t)tk_mesh_cell(mesh, i).type}, 1, sizeof(int32_t));
    tk_list_add(&text, "\n", 1);
    int field_count = (mesh->fibres.size > 0) + (mesh->regions.size > 0) + (mesh->weights.size > 0);
    if (field_count > 0)
        tk_list_print(&text, "CELL_DATA %zu\nFIELD FieldData %d\n", count, field_count);
    add_legacy_field(&text, "fiber", 3, sizeof(double), &mesh->fibres);
    add_legacy_field(&text, "elemTag", 1, sizeof(int32_t), &mesh->regions);
    add_legacy_field(&text, "weight", 1, sizeof(double), &mesh->weights);
    return tk_save(path, &text);
}
