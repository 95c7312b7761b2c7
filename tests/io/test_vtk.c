/* Reading VTK files: legacy, XML and collections. */
#include "files.h"

#include "io/binary.h"
#include "io/list.h"

#include <stdio.h>
#include <zlib.h>

static const double coordinates[] = {0, 0, 0, 1.5, 0, 0, 0, -2, 0, 1, 1, 25};

static const char *write_list(const char *name, tk_list *contents)
{
    const char *path = scratch_file(name, contents->items, contents->size);
    tk_list_free(contents);
    return path;
}

/* A line of text, and after it floats or integers. */
static void add_block(tk_list *file, const char *line, bool binary, bool real, const double *numbers,
                      size_t count)
{
    tk_list_print(file, "\n%s\n", line);
    for (size_t i = 0; i < count; i++)
        if (binary) {
            tk_list_add(file, real ? (void *)&(float){(float)numbers[i]} : &(int32_t){(int32_t)numbers[i]},
                        4);
            tk_binary_reverse((char *)file->items + file->size - 4, 1, 4);
        } else
            tk_list_print(file, "%g\t", numbers[i]);
}

/* The file ends with its last number. */
static tk_list legacy_file(bool binary, bool grid, bool modern)
{
    tk_list file = {0};
    tk_list_print(&file, "# vtk DataFile Version %s\nPOINTS in a title\n%s\nDATASET %s",
                  modern ? "5.1" : "4.2", binary ? "BINARY" : "ASCII",
                  grid ? "UNSTRUCTURED_GRID" : "POLYDATA");
    add_block(&file, "POINTS 4 float", binary, true, coordinates, 12);
    tk_list_print(&file, "\nMETADATA\nCOMPONENT_NAMES\nx\n\nz\nINFORMATION 0\n\n%s %s",
                  grid ? "CELLS" : "POLYGONS", modern ? "3 6" : "2");
    if (modern) {
        add_block(&file, "OFFSETS vtktypeint32", binary, false, (double[]){0, 3, 6}, 3);
        add_block(&file, "CONNECTIVITY vtktypeint32", binary, false, (double[]){0, 1, 2, 1, 3, 2}, 6);
    } else
        add_block(&file, "8", binary, false, (double[]){3, 0, 1, 2, 3, 1, 3, 2}, 8);
    if (grid)
        add_block(&file, "CELL_TYPES 2", binary, false, (double[]){5, 5}, 2);
    add_block(&file, "CELL_DATA 2\nPOINT_DATA\t4\nSCALARS two%20parts float 2\nLOOKUP_TABLE default", binary,
              true, coordinates + 4, 8);
    return file;
}

static void every_legacy_form_gives_the_same_mesh_and_field(void **state)
{
    (void)state;
    for (int form = 0; form < 8; form++) {
        tk_list file = legacy_file(form & 1, form & 2, form & 4);
        const char *path = write_list("mesh.vtk", &file);
        assert_two_triangles(path);
        tkgcn_series *series = open_series(path);
        assert_string_equal(tkgcn_series_field(series), "two parts");
        assert_values(series, 4, (float[]){0, 0, 0, -2, 0, 1, 1, 25}, 8);
    }
}

/* Appended raw data: points, connectivity and offsets, each in blocks of 16 bytes if `compressed`. */
static tk_list appended_file(bool big, size_t width, bool compressed)
{
    const tk_list arrays[] = {{(void *)coordinates, .size = sizeof coordinates},
                              {(int64_t[]){0, 1, 2, 1, 3, 2}, .size = 48},
                              {(int64_t[]){3, 6}, .size = 16}};
    tk_list file = {0};
    TK_SCOPED_LIST(data);
    size_t offsets[3];
    for (size_t i = 0; i < 3; i++) {
        Bytef bytes[96], packed[512];
        size_t size = arrays[i].size, header[9] = {compressed ? size / 16 : size, 16}, used = 0;
        tk_binary_reverse(memcpy(bytes, arrays[i].items, size), big ? size / 8 : 0, 8);
        for (size_t block = 0; block < size / 16; used += header[3 + block++]) {
            header[3 + block] = sizeof packed - used;
            assert_int_equal(compress(packed + used, &header[3 + block], bytes + 16 * block, 16), Z_OK);
        }
        offsets[i] = data.size;
        for (size_t j = 0; j < (compressed ? 3 + size / 16 : 1); j++) {
            tk_binary_reverse(header + j, big, width);
            tk_list_add(&data, header + j, width);
        }
        tk_list_add(&data, compressed ? packed : bytes, compressed ? used : size);
    }
    tk_list_print(
        &file,
        "<VTKFile type='PolyData' byte_order='%sEndian' header_type='UInt%zu' compressor='%s'><PolyData>"
        "<Piece NumberOfPoints='4' NumberOfPolys='2'><Points><DataArray type='Float64' "
        "NumberOfComponents='3' format='appended' offset='0'/></Points><Polys><DataArray type='Int64' "
        "Name='connectivity' format='appended' offset='%zu'/><DataArray type='Int64' Name='offsets' "
        "format='appended' offset='%zu'/></Polys></Piece></PolyData><AppendedData encoding='raw'>\n _",
        big ? "Big" : "Little", 8 * width, compressed ? "vtkZLibDataCompressor" : "", offsets[1], offsets[2]);
    tk_list_add(&file, data.items, data.size);
    return file;
}

static void appended_data_follow_byte_order_header_type_and_blocks(void **state)
{
    (void)state;
    for (int form = 0; form < 8; form++) {
        tk_list file = appended_file(form & 1, form & 2 ? 8 : 4, form & 4);
        assert_two_triangles(write_list("mesh.vtp", &file));
    }
}

/* Unlike scratch_file(), this does not wait for the disk. */
static tkgcn_status try_to_read(const char *path, const void *contents, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(contents, 1, size, file) == size && fclose(file) == 0);
    tkgcn_mesh *mesh = NULL;
    tkgcn_status status = tkgcn_mesh_read(path, &mesh);
    tkgcn_mesh_release(mesh);
    assert_int_equal(remove(path), 0);
    return status;
}

static void a_cut_or_damaged_file_is_refused_or_read_within_its_bounds(void **state)
{
    (void)state;
    const char *path = scratch_path("cut.vtk");
    for (int form = 0; form < 6; form++) {
        tk_list file = form < 2 ? appended_file(false, 8, form) : legacy_file(form & 1, true, form & 4);
        for (size_t at = 0; at < file.size; at++) {
            tkgcn_status status = try_to_read(path, file.items, at);
            assert_true(status == TKGCN_ERROR_FORMAT || (form >= 2 && status == TKGCN_OK));
            ((char *)file.items)[at] ^= 0x49;
            status = try_to_read(path, file.items, file.size);
            assert_true(status == TKGCN_ERROR_FORMAT || status == TKGCN_OK);
            ((char *)file.items)[at] ^= 0x49;
        }
        tk_list_free(&file);
    }
}

/* The offsets are in base64, with the header encoded apart as VTK does; the types share one encoding. */
static const char *write_grid(const char *name, const char *root, const char *count, const char *point_data)
{
    tk_list file = {0};
    tk_list_print(
        &file,
        "<?xml version='1.0'?>\r\n%s type='UnstructuredGrid'><UnstructuredGrid>\r\n<Piece "
        "NumberOfPoints='%s' NumberOfCells='2'>%s<Points><DataArray type='Float32' NumberOfComponents='3' "
        "format='ascii'>\r\n<InformationKey name='RANGE'><Value>7</Value></InformationKey>\r\n"
        "0 0 0 1.5 0 0\r\n0 -2 0 1 1 25</DataArray></Points><Cells>"
        "<DataArray type='Int32' Name='connectivity' format='ascii'>0 1 2 1 3 2</DataArray>"
        "<DataArray type='UInt8' Name='offsets' format='binary'>\r\n AgAAAA==\r\nAwY=</DataArray>"
        "<DataArray type='UInt8' Name='types' format='binary'>AgAAAAUF</DataArray>"
        "</Cells></Piece></UnstructuredGrid></VTKFile>",
        root, count, point_data);
    return write_list(name, &file);
}

static void xml_is_checked_before_anything_is_allocated(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"<!DOCTYPE a [<!ENTITY b 'c'>]><VTKFile", "4", "a DOCTYPE is not allowed"},
        {"<VTKFile compressor='vtkLZ4DataCompressor'", "4", "vtkLZ4DataCompressor is not read; save"},
        {"<VTKFile", "4000000000000", "cannot hold"},
        {"<VTKFile", "3", "more than its 9 numbers"},
        {"<VTKFile", "5", "number 13 of 15 is missing"},
        {"<VTKFile", "-4", "NumberOfPoints is '-4'"},
        {"<VTKFile compressor='vtkZLibDataCompressor'", "4", "the array 'offsets'"},
    };
    assert_two_triangles(write_grid("mesh.vtu", "<VTKFile", "4", ""));
    for (size_t i = 0; i < TK_COUNT(cases); i++)
        assert_mesh_refused(write_grid("bad.vtu", cases[i][0], cases[i][1], ""), cases[i][2]);
}

static void a_bad_legacy_file_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"BINARY\nDATASET POLYDATA\nPOINTS 4000000000000 float\n", "'Points' is cut"},
        {"ASCII\nDATASET POLYDATA\nPOINTS 2 float\n0 0 0\nLINES 1 3\n2 0 1\n", "'Points' is cut"},
        {"ASCII\nDATASET POLYDATA\nPOINTS 1 float\n0 0 0\nLINES 1 3\n2 0 1\n", "names node 1"},
        {"ASCII\nDATASET POLYDATA\nPOINTS 1 float\n0 0 0\nLINES 9000000000000 3\n2 0 0\n", "runs past"},
        {"ASCII\nDATASET POLYDATA\nPOINTS 1 float\n0 nan 0\n", "coordinate y of node 0"},
        {"ASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 1 int\n0 0 0\nCELLS 1 2\n1 0\nCELL_TYPES 1\n42",
         "Tetrahedralize"},
        {"ASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 1 int\n0 0 0\nCELLS 1 2\n1 0\nCELL_TYPES 1\n10",
         "needs 4"},
        {"ASCII\nDATASET STRUCTURED_POINTS\n", "Append Datasets"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tk_list file = {0};
        tk_list_print(&file, "# vtk DataFile Version 3.0\ntitle\n%s", cases[i][0]);
        assert_mesh_refused(write_list("bad.vtk", &file), cases[i][1]);
    }
}

#define FIELDS(voltages)                                                                                     \
    "<PointData><DataArray type='Float64' Name='Vm' format='ascii'>" voltages "</DataArray>"                 \
    "<DataArray type='Int8' Name='tag' format='ascii'>1 1 1 1</DataArray></PointData>"

static void a_collection_gives_a_named_field_in_the_order_of_time(void **state)
{
    (void)state;
    write_grid("early.vtu", "<VTKFile", "4", FIELDS("1 2 3 4"));
    write_grid("late.vtu", "<VTKFile", "4", FIELDS("5 6 nan 8"));
    const char *path =
        write_text("run.pvd", "<VTKFile type='Collection'><Collection>"
                              "<DataSet timestep='12.5' file='late.vtu'/>"
                              "<DataSet timestep='10' file='early.vtu'/></Collection></VTKFile>");
    tkgcn_series *series = NULL;
    assert_series_refused(path, "name one of the point fields: 'Vm', 'tag'");
    assert_fails(tkgcn_series_open_with(path, "V", 0, &series), TKGCN_ERROR_FORMAT,
                 "no point field 'V', only");
    assert_ok(tkgcn_series_open_with(path, "Vm", 0, &series));
    assert_close(tkgcn_series_time_step(series), 2.5, 0);
    assert_close(tkgcn_series_start_time(series), 10, 0);
    assert_values(series, 4, (float[]){1, 2, 3, 4, 5, 6, NAN, 8}, 8);
    assert_two_triangles(path);

    assert_ok(tkgcn_series_open_with(path, "Vm", 0, &series));
    write_grid("late.vtu", "<VTKFile", "5", FIELDS("5 6 7 8 9"));
    assert_fails(tkgcn_series_read(series, 1, (float[4]){0}, 4), TKGCN_ERROR_FORMAT,
                 "late.vtu: it has 5 nodes");
    tkgcn_series_release(series);
    path = write_text("gap.pvd", "<VTKFile><Collection><DataSet file='lost.vtu'/></Collection></VTKFile>");
    assert_fails(tkgcn_series_open(path, &series), TKGCN_ERROR_IO, "lost.vtu is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_legacy_form_gives_the_same_mesh_and_field),
        cmocka_unit_test(appended_data_follow_byte_order_header_type_and_blocks),
        cmocka_unit_test(a_cut_or_damaged_file_is_refused_or_read_within_its_bounds),
        cmocka_unit_test(xml_is_checked_before_anything_is_allocated),
        cmocka_unit_test(a_bad_legacy_file_is_refused_with_its_cause),
        cmocka_unit_test(a_collection_gives_a_named_field_in_the_order_of_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
