/* Meshes in .pts and .fac files. */
#include "files.h"

static const char points[] = "0 0 0\n1.5 0 0\n0 -2 0\n1 1 25\n", triangles[] = "1 2 3\n2 4 3\n";

static const char *write_pair(const char *pts, const char *fac)
{
    write_text("mesh.fac", fac);
    return write_text("mesh.pts", pts);
}

static void either_file_names_the_mesh_in_any_letter_case(void **state)
{
    (void)state;
    assert_two_triangles(write_pair(points, triangles));
    assert_two_triangles(scratch_path("mesh.fac"));
    const char *upper = write_text("v1.2.PTS", points), *mixed = write_text("v1.2.Fac", triangles);
    assert_two_triangles(mixed);
    tkgcn_mesh *mesh = NULL;
    assert_ok(tkgcn_mesh_read(mixed, &mesh));
    assert_string_equal(tkgcn_mesh_file(mesh, 0), upper);
    assert_string_equal(tkgcn_mesh_file(mesh, 1), mixed);
    assert_null(tkgcn_mesh_file(mesh, 2));
    tkgcn_mesh_release(mesh);
}

static void files_read_alike_however_they_were_saved(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"\xEF\xBB\xBF"
         "0 0 0\r\n1.5 0 0\r\n\r\n0 -2 0\r\n1 1 25",
         "1 2 3\r2 4 3\r"},
        {" 0\t0\t0 \n+1.5e+000\t0\t0\n0 -2. 0 # note\n1 1 2.5E1\n\n", "% note\n1.0e+00 2.0 3\n2 4 3"},
        {"x,y,z\n0,0,0\n1.5, 0, 0\n,,\n\"0\",\"-2\",\"0\"\n1,1,25,\n", "a b c\n1,2,3\n2,4,3"},
        {"Heart of case 3\n0;0;0\n1,5;0;0\n0;-2,0;0\n1;1;25\n", "1;2;3\n2;4;3"},
        {"4\n0 0 0\n1.5 0 0\n0 -2 0\n1 1 25\n", "2\n1 2 3\n2 4 3\n"},
    };
    for (size_t i = 0; i < TK_COUNT(pairs); i++)
        assert_two_triangles(write_pair(pairs[i][0], pairs[i][1]));
}

static void a_bad_row_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"0 0 0\r\n\r\n1 0\r\n", triangles, "mesh.pts: line 3: expected 3 numbers, but found 2"},
        {"nan nan nan\n0 0 0\n", triangles, "line 1: 'nan' is not a finite number"},
        {"O 0 0\n0 0 0\n", triangles, "line 1: 'O' is not"},
        {"1mm 2mm 3mm\n0 0 0\n", triangles, "line 1: '1mm' is not"},
        {"0 0 0\nx y z\n", triangles, "line 2: 'x' is not"},
        {"1,5 0 0\n", triangles, "decimal points"},
        {"1 0 0 0\n", triangles, "column of indices"},
        {"1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9\n", triangles, "found 18"},
        {"1000000000000\n0 0 0\n", triangles, "count 1000000000000, but holds 1 points"},
        {"", triangles, "holds no points"},
        {points, "\n", "holds no triangles"},
        {points, "0 1 2\n", "mesh.fac: line 1: there is no node 0"},
        {points, "1 2 3\n2 3 5\n", "mesh.pts count from 1 to 4"},
        {points, "#N/A 2 3\n2 4 3\n", "line 1: '#N/A' is not"},
        {points, "1 2 3\n#DIV/0! 4 3\n", "line 2: '#DIV/0!' is not"},
        {points, "1 2 2.5\n", "no node 2.5"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tkgcn_mesh *mesh = NULL;
        assert_fails(tkgcn_mesh_read(write_pair(cases[i][0], cases[i][1]), &mesh), TKGCN_ERROR_FORMAT,
                     cases[i][2]);
        assert_null(mesh);
    }
}

static void a_missing_or_foreign_file_is_named(void **state)
{
    (void)state;
    tkgcn_mesh *mesh = NULL;
    assert_fails(tkgcn_mesh_read(write_text("alone.pts", points), &mesh), TKGCN_ERROR_IO,
                 "alone.fac: No such");
    assert_fails(tkgcn_mesh_read("heart.stl", &mesh), TKGCN_ERROR_FORMAT,
                 "an STL mesh; convert it with meshio");
    assert_fails(tkgcn_mesh_read(scratch_file("wide.pts",
                                              "\xFF\xFE"
                                              "1\0",
                                              4),
                                 &mesh),
                 TKGCN_ERROR_FORMAT, "UTF-16");
    assert_int_equal(tkgcn_file_kind_of("a.FAC"), TKGCN_FILE_MESH);
    assert_int_equal(tkgcn_file_kind_of("a.npy"), TKGCN_FILE_SERIES);
    assert_int_equal(tkgcn_file_kind_of("a.npy/model"), TKGCN_FILE_UNKNOWN);
}

static void a_mesh_makes_a_graph(void **state)
{
    (void)state;
    assert_graph(write_pair(points, triangles), 4, 5);
}

static void published_meshes_have_their_counts(void **state)
{
    (void)state;
    assert_graph(data_path("physionet2007/case0003_h1100.pts"), 1100, 3294);
    assert_graph(data_path("map3d/490sock.fac"), 490, 1428);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_file_names_the_mesh_in_any_letter_case),
        cmocka_unit_test(files_read_alike_however_they_were_saved),
        cmocka_unit_test(a_bad_row_is_named_with_its_line),
        cmocka_unit_test(a_missing_or_foreign_file_is_named),
        cmocka_unit_test(a_mesh_makes_a_graph),
        cmocka_unit_test(published_meshes_have_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
