/* Meshes of any cells in openCARP's files and OBJ: their edges, simplices and surface. */
#include "files.h"

static const char cube[] = "8\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n1 0 1\n1 1 1\n0 1 1\n";

static const char *write_carp(const char *pts, const char *elem)
{
    write_text("carp.elem", elem);
    return write_text("carp.pts", pts);
}

static double triple_product(const double *points, const int32_t corners[3], const double origin[3])
{
    double sides[3][3], sum = 0;
    for (size_t i = 0; i < 9; i++)
        sides[i / 3][i % 3] = points[3 * (size_t)corners[i / 3] + i % 3] - origin[i % 3];
    for (size_t i = 0; i < 3; i++)
        sum += sides[0][i] * (sides[1][(i + 1) % 3] * sides[2][(i + 2) % 3] -
                              sides[1][(i + 2) % 3] * sides[2][(i + 1) % 3]);
    return sum;
}

/* The tetrahedra fill the volume, and the surface encloses it and faces outwards. */
static void assert_solid(const char *path, size_t edge_count, size_t triangle_count, double volume)
{
    tkgcn_mesh *mesh = NULL;
    tkgcn_graph *graph = read_graph(path, NULL);
    assert_ok(tkgcn_mesh_read(path, &mesh));
    size_t length = 4 * tkgcn_graph_cell_count(graph);
    const double *points = tkgcn_mesh_points(mesh, NULL);
    int32_t *cells = guarded_memory(length * sizeof *cells);
    assert_ok(tkgcn_graph_get_cells(graph, cells, length));
    assert_int_equal(tkgcn_graph_edge_count(graph), edge_count);
    double filled = 0, enclosed = 0;
    for (size_t i = 0; i < length; i += 4)
        filled += fabs(triple_product(points, cells + i, points + 3 * (size_t)cells[i + 3])) / 6;
    const int32_t *triangles = tkgcn_mesh_triangles(mesh, &length);
    assert_int_equal(length, 3 * triangle_count);
    for (size_t i = 0; i < length; i += 3)
        enclosed += triple_product(points, triangles + i, (double[]){-3, 5, 7}) / 6;
    assert_close(filled, volume, 1e-12);
    assert_close(enclosed, volume, 1e-12);
    tkgcn_graph_release(graph);
    tkgcn_mesh_release(mesh);
}

static void each_cell_has_its_own_edges_and_no_diagonals(void **state)
{
    (void)state;
    assert_graph(write_carp(cube, "1\nLn 0 1\n"), 8, 1);
    assert_graph(write_carp(cube, "1\nQd 0 1 2 3\n"), 8, 4);
    assert_solid(write_carp(cube, "1\nTt 0 1 3 4\n"), 6, 4, 1.0 / 6);
    assert_solid(write_carp(cube, "1\nPy 3 2 1 0 6\n"), 8, 6, 1.0 / 3);
    assert_solid(write_carp(cube, "1\nPr 0 1 3 4 7 5\n"), 9, 8, 0.5);
    assert_solid(write_carp(cube, "1\nPr 0 1 3 4 5 7\n"), 9, 8, 0.5);
    assert_solid(write_carp(cube, "1\nHx 0 1 2 3 4 7 6 5\n"), 12, 12, 1);
    assert_solid(write_carp(cube, "1\nHx 2 3 0 1 6 7 4 5\n"), 12, 12, 1);
}

static void neighbours_split_their_shared_faces_alike(void **state)
{
    (void)state;
    assert_solid(write_carp(cube, "2\nPr 0 1 3 4 7 5\nPr 6 5 7 2 3 1\n"), 14, 12, 1);
    assert_solid(write_carp(cube, "3\nPy 0 1 2 3 6\nPy 5 1 0 4 6\nPy 3 7 4 0 6\n"), 16, 12, 1);
    assert_solid(write_text("quadratic.vtk",
                            "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 10 int\n"
                            "0 0 0 2 0 0 0 2 0 0 0 2 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 0 1 1\n"
                            "CELLS 1 11\n10 0 1 2 3 4 5 6 7 8 9\nCELL_TYPES 1\n24\n"),
                 25, 16, 8.0 / 6);
}

static void mixed_elements_keep_their_fibres_and_regions(void **state)
{
    (void)state;
    write_text("mixed.lon", "2\r\n1 0 0 0 1 0\r\n0 2 0 1 0 0\r\n0 0 3 1 0 0\r\n0 0 4 1 0 0\r\n");
    write_text("mixed.elem", "4\r\nTr 1 2 5 7\r\nTt 0 1 3 4 8\r\nLn 6 7\r\nPy 1 2 6 5 3 9\r\n");
    const char *path = write_text("mixed.pts", cube);
    assert_graph(path, 8, 15);
    tkgcn_mesh *mesh = NULL;
    size_t length = 0;
    assert_ok(tkgcn_mesh_read(scratch_path("mixed.lon"), &mesh));
    assert_memory_equal(tkgcn_mesh_regions(mesh, &length), ((int32_t[]){8, 9, 9}), 3 * sizeof(int32_t));
    assert_int_equal(length, 3);
    assert_memory_equal(tkgcn_mesh_fibres(mesh, &length), ((double[]){0, 2, 0, 0, 0, 4, 0, 0, 4}),
                        9 * sizeof(double));
    assert_int_equal(length, 9);
    tkgcn_mesh_release(mesh);
    write_text("mixed.lon", "1\n1 0 0\n");
    assert_mesh_refused(path, "holds 1 fibres, but");
}

static void a_bad_element_is_named_with_its_line(void **state)
{
    (void)state;
    assert_mesh_refused(write_carp(cube, "2\nTr 0 1 2\nZz 0 1 2\n"), "line 3: 'Zz' is none of");
    assert_mesh_refused(write_carp(cube, "1\nTt 0 1 2\n"), "line 2: Tt takes 4 nodes");
    assert_mesh_refused(write_carp(cube, "1\nTr 0 1 8\n"), "no node 8");
    assert_mesh_refused(write_carp(cube, "1\nTr 0 1 2 x\n"), "region 'x'");
    assert_mesh_refused(write_carp(cube, "3\nTr 0 1 2\n"), "count 3, but holds 1 elements");
}

static void a_set_of_nodes_reads(void **state)
{
    (void)state;
    const char *path = write_text("site.vtx", "3\r\nextra\r\n7\r\n0\r\n12\r\n");
    int32_t nodes[3];
    size_t count = 0;
    assert_ok(tkgcn_nodes_read(path, NULL, 0, &count));
    assert_int_equal(count, 3);
    assert_fails(tkgcn_nodes_read(path, nodes, 2, &count), TKGCN_ERROR_SHAPE, "room for 2");
    assert_ok(tkgcn_nodes_read(path, nodes, 3, &count));
    assert_memory_equal(nodes, ((int32_t[]){7, 0, 12}), sizeof nodes);
    assert_fails(tkgcn_nodes_read(write_text("cut.vtx", "3\nintra\n7\n"), nodes, 3, &count),
                 TKGCN_ERROR_FORMAT, "count 3, but holds 1");
    assert_int_equal(tkgcn_file_kind_of(path), TKGCN_FILE_NODES);
}

static void obj_faces_count_forwards_or_backwards(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "v 0 0 0\nv 1.5 0 0\nv 0 -2 0\nv 1 1 25\nf 1 2 3\nf 2 4 3\n",
        "o a\r\nv 0 0 0\r\nv 1.5 0 0\r\nv 0 -2 0 1 0 0\r\nvn 0 0 1\r\nf -3 -2 -1\r\nv 1 1 25\r\nf -3 -1 -2",
        "f 1/1/1 2//1 3/2 # early\rf\t2 4 \\\r 3\rv 0 0 0\r v 1.5 0 0\rv 0 -2 0\rv 1 1 25\r",
    };
    for (size_t i = 0; i < TK_COUNT(texts); i++)
        assert_two_triangles(write_text("mesh.obj", texts[i]));
    assert_mesh_refused(write_text("bad.obj", "v 0 0 0\r\nf 1 1 -2\r\n"), "line 2: '-2' is not");
    assert_mesh_refused(write_text("bad.obj", "v 0 0 0\nf 1 1 2\n"), "line 2 names vertex 2");
    assert_mesh_refused(write_text("bad.obj", "v 0,5 0 0\n"), "'0,5' is not");
    assert_mesh_refused(write_text("bad.obj", "v 0 0\n"), "not 2");
}

static void a_polygon_that_is_not_convex_keeps_its_area(void **state)
{
    (void)state;
    const char *path =
        write_text("ell.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n");
    assert_graph(path, 6, 6);
    tkgcn_mesh *mesh = NULL;
    size_t length = 0;
    assert_ok(tkgcn_mesh_read(path, &mesh));
    const int32_t *triangles = tkgcn_mesh_triangles(mesh, &length);
    double area = 0;
    for (size_t i = 0; i < length; i += 3)
        area += fabs(triple_product(tkgcn_mesh_points(mesh, NULL), triangles + i, (double[]){0, 0, 1})) / 2;
    assert_close(area, 3, 0);
    tkgcn_mesh_release(mesh);
}

static void published_meshes_have_their_counts(void **state)
{
    (void)state;
    assert_graph(data_path("opencarp/atria.pts"), 1724, 5166);
    assert_graph(data_path("obj/cube.OBJ"), 8, 18);
    assert_graph(data_path("obj/negative_indices.obj"), 8, 12);
    assert_graph(data_path("cobiveco/geo1_heart.vtp"), 24991, 74967);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_has_its_own_edges_and_no_diagonals),
        cmocka_unit_test(neighbours_split_their_shared_faces_alike),
        cmocka_unit_test(mixed_elements_keep_their_fibres_and_regions),
        cmocka_unit_test(a_bad_element_is_named_with_its_line),
        cmocka_unit_test(a_set_of_nodes_reads),
        cmocka_unit_test(obj_faces_count_forwards_or_backwards),
        cmocka_unit_test(a_polygon_that_is_not_convex_keeps_its_area),
        cmocka_unit_test(published_meshes_have_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
