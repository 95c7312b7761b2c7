/* Series and networks in CSV. */
#include "files.h"

static const float six[] = {1.5F, -2, 30, 4, 5.25F, 6};

static tkgcn_series *open_text(const char *text)
{
    return open_series(write_text("series.csv", text));
}

static void a_series_reads_alike_however_it_was_saved(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1.5,-2,30\n4,5.25,6\n",
        "\xEF\xBB\xBFx,y,z\r\n1.5,-2,30\r\n\r\n4,5.25,6",
        "Speeds, March 2012\n\na;b;c\n1,5;-2;30\n4;5,25;6\n;;\n",
        "sep=|\n1.5|-2|30\r4|5.25|6\r",
        "Exported,2024,\n,,\n\"a\",\"b, c\",\"d\"\n\"1,5\",-2,30,\n4,\"5,25\",6,\n",
        "# from savetxt\n1.5e+00  -2.0e+00 3.0e+01\n 4 5.25 6\n",
        "a\tb\tc\nmV\tmV\tmV\n1.5\t-2\t30\n4\t 5.25 \t+6\n",
        ",0,1,2\n0,1.5,-2,30\n1,4,5.25,6\n",
        "a,b,c,note,time\n1.5,-2,30,fine,0\n4,5.25,6,late,1\n",
        "7.73869e5,767541.0,717447.0\n1.5,-2,30\n4,5.25,6\n",
        "date,time,a,b,c\n2024-01-02,10:00,1.5,-2,30\n2024-01-02,10:05,4,5.25,6\n",
        "0,1,2\n1.5,-2,30\n4,5.25,6\n",
        "Date,Time,a,b,c\n01/02/2024,10:00,1.5,-2,30\n,,,,\n01/02/2024,10:05,4,5.25,6\n",
    };
    for (size_t i = 0; i < TK_COUNT(texts); i++)
        assert_values(open_text(texts[i]), 3, six, 6);
    assert_values(open_text("v\n1.5\n-2\n"), 1, six, 2);
}

static void a_column_of_times_gives_the_step(void **state)
{
    (void)state;
    tkgcn_series *series = open_text("Time (ms),a,b\n0.1,1.5,-2\n0.2,30,4\n0.3,5.25,6\n");
    assert_close(tkgcn_series_time_step(series), 0.1, 0);
    assert_close(tkgcn_series_start_time(series), 0.1, 0);
    assert_string_equal(tkgcn_series_time_unit(series), "ms");
    assert_null(tkgcn_series_notice(series, 0));
    assert_values(series, 2, six, 6);
    series = open_text("timestamp,7,9,8\n1970-01-01 23:55:00,1.5,-2,30\n1970-01-02T01:00+01:00,4,5.25,6\n");
    assert_close(tkgcn_series_time_step(series), 300, 0);
    assert_close(tkgcn_series_start_time(series), 86100, 0);
    assert_values(series, 3, six, 6);
    series = open_text("t,a,b\n0,1.5,-2\n1,30,4\n3,5.25,6\n");
    assert_close(tkgcn_series_time_step(series), 0, 0);
    assert_contains(tkgcn_series_notice(series, 0), "frame 2 after one of 2");
    assert_values(series, 2, six, 6);
}

static void empty_cells_are_missing_values(void **state)
{
    (void)state;
    assert_values(open_text(",2.5,\n#N/A,NaN,3\n"), 3, (float[]){NAN, 2.5F, NAN, NAN, NAN, 3}, 6);
    assert_values(open_text("a,b\n1,\n2,\n"), 2, (float[]){1, NAN, 2, NAN}, 4);
    tkgcn_series *series = open_text("a,b\n1,2\n,\n3,4\n");
    assert_contains(tkgcn_series_notice(series, 0), "line 3 has only empty cells");
    assert_values(series, 2, (float[]){1, 2, NAN, NAN, 3, 4}, 6);
}

static void a_header_of_identifiers_is_noticed_and_can_be_overruled(void **state)
{
    (void)state;
    const char *path = write_text("speed.csv", "773869,767541,717447\n1.5,-2,30\n4,5.25,6\n");
    tkgcn_series *series = open_series(path);
    assert_contains(tkgcn_series_notice(series, 0), "taken for a header");
    assert_values(series, 3, six, 6);
    assert_ok(tkgcn_series_open_with(path, NULL, TKGCN_CSV_HEADER_NO, &series));
    assert_values(series, 3, (float[]){773869, 767541, 717447, 1.5F, -2, 30, 4, 5.25F, 6}, 9);
    path = write_text("counts.csv", "31,7,12\n1.5,-2,30\n4,5.25,6\n");
    assert_values(open_series(path), 3, (float[]){31, 7, 12, 1.5F, -2, 30, 4, 5.25F, 6}, 9);
    assert_ok(tkgcn_series_open_with(path, NULL, TKGCN_CSV_HEADER_YES, &series));
    assert_null(tkgcn_series_notice(series, 0));
    assert_values(series, 3, six, 6);
}

static void a_bad_series_is_refused_with_its_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1,2\r\n\r\n3,x\r\n", "line 3, column 2: 'x' is not a number"},
        {"1.5,oops,2\n3,4,5\n", "line 1, column 2: 'oops'"},
        {"1,2,3\n4,5\n", "line 2 has 2 cells, but line 1 has 3"},
        {"a,b\n1,2\n3,4\nTotal,6\n", "line 4 sums up the rows above"},
        {"a,b\n1,\"1,234\"\n", "separators of thousands"},
        {"a;b\n1,5;1.234\n", "one decimal mark"},
        {"1,2\n#DIV/0!,4\n", "'#DIV/0!' is not"},
        {"1,\"2\n3,4\n", "quotation mark"},
        {"t,a\n2,1\n1,1\n", "run backwards"},
        {"a,b\n", "no row of numbers"},
        {"", "no row of numbers"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++)
        assert_series_refused(write_text("bad.csv", cases[i][0]), cases[i][1]);
}

/* The path 0 - 1 - 2 - 3 with the weights 0.5, 2 and 1. Releases the graph. */
static void assert_path(tkgcn_graph *graph)
{
    int32_t edges[6];
    double weights[6];
    assert_int_equal(tkgcn_graph_node_count(graph), 4);
    assert_ok(tkgcn_graph_get_edges(graph, edges, 6));
    assert_ok(tkgcn_graph_get_weights(graph, weights, 6));
    assert_memory_equal(edges, ((int32_t[]){0, 1, 1, 2, 2, 3}), sizeof edges);
    assert_memory_equal(weights, ((double[]){0.5, 0.5, 2, 2, 1, 1}), sizeof weights);
    tkgcn_graph_release(graph);
}

static void matrices_and_edge_lists_give_the_same_network(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1,0.5,0,0\n0.5,1,2,0\n0,2,1,1\n0,0,1,1\n",
        "a;b;c;d\n;0,5;;\n0,5;;2;\n;2;;1\n;;1;\n",
        "71,72,73,74\n0,0.5,0,0\n0,0,2,0\n0,0,0,1\n0,0,0,0\n",
        ",71,72,73,74\n71,0,0.5,0,0\n72,0,0,2,0\n73,0,0,0,1\n74,0,0,0,0\n",
        "id,a,b,c,d\na,0,0.5,0,0\nb,0,0,2,0\nc,0,0,0,1\nd,0,0,0,0\n",
        "3,2,1\n0,1,0.5\n1,2,2\n2,1,2\n1,1,9\n",
        "Roads\nWeight,Target,Source\n0.5,1,0\n,,\n2,1,2\n1,2,3\n",
        "from,to,cost\n1,2,0.5\n2,3,2\n3,4,1\n",
    };
    for (size_t i = 0; i < TK_COUNT(texts); i++) {
        const char *path = write_text("network.csv", texts[i]);
        assert_path(read_graph(path, NULL));
        assert_int_equal(tkgcn_file_kind_of(path), TKGCN_FILE_MESH);
    }
    assert_int_equal(tkgcn_file_kind_of(write_text("square.csv", "1.5,2\n3,4\n")), TKGCN_FILE_SERIES);
}

static void coordinates_place_and_name_the_nodes(void **state)
{
    (void)state;
    const char *places =
        write_text("places.csv", "index,sensor_id,Latitude,Longitude\n"
                                 "0,905,34,-118\n1,17,35,-117\n2,x4,36,-116\n3,88,37,-115\n");
    const char *named = write_text("named.csv", "from,to,weight\n905,17,0.5\nx4,17,2\n88,x4,1\n");
    tkgcn_graph *graph = read_graph(named, places);
    double points[12];
    assert_ok(tkgcn_graph_get_points(graph, points, 12));
    assert_memory_equal(points + 9, ((double[]){-115, 37, 0}), 3 * sizeof *points);
    assert_path(graph);
    assert_path(read_graph(write_text("numbered.csv", "u,v,w\n0,1,0.5\n1,2,2\n2,3,1\n"),
                           write_text("plain.csv", "0,0,0\n1,0,0\n2,0,0\n3,0,1\n")));
    tkgcn_mesh *mesh = NULL;
    assert_fails(tkgcn_mesh_read_with_coordinates(write_text("two.csv", "0,1\n1,0\n"), places, &mesh),
                 TKGCN_ERROR_SHAPE, "places.csv has 4");
    assert_fails(tkgcn_mesh_read_with_coordinates("heart.pts", places, &mesh), TKGCN_ERROR_ARGUMENT,
                 "its own coordinates");
}

static void a_bad_network_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0,-1\n-1,0\n", "line 1, column 2: '-1' is not a finite weight"},
        {"from,to,weight\n0,1,\n", "line 2, column 3"},
        {"from,to\n773869,767541\n", "file of coordinates"},
        {"0,1,1\n1,2,1\n2,0,1\n", "could be a matrix or edges"},
        {"1,2,3,4\n1,2,3,4\n", "2 rows of 4 columns are neither"},
        {"from,to\n", "no edges"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++)
        assert_mesh_refused(write_text("bad.csv", cases[i][0]), cases[i][1]);
}

static void the_published_traffic_data_have_their_counts(void **state)
{
    (void)state;
    assert_graph(data_path("los_loop/los_adj.csv"), 207, 1313);
    tkgcn_graph_release(
        read_graph(data_path("los_loop/los_adj.csv"), data_path("los_loop/graph_sensor_locations.csv")));
    tkgcn_series *series = open_series(data_path("los_loop/los_speed.csv"));
    assert_true(tkgcn_series_frame_count(series) == 2016 && tkgcn_series_node_count(series) == 207);
    tkgcn_series_release(series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_reads_alike_however_it_was_saved),
        cmocka_unit_test(a_column_of_times_gives_the_step),
        cmocka_unit_test(empty_cells_are_missing_values),
        cmocka_unit_test(a_header_of_identifiers_is_noticed_and_can_be_overruled),
        cmocka_unit_test(a_bad_series_is_refused_with_its_place),
        cmocka_unit_test(matrices_and_edge_lists_give_the_same_network),
        cmocka_unit_test(coordinates_place_and_name_the_nodes),
        cmocka_unit_test(a_bad_network_is_refused_with_its_cause),
        cmocka_unit_test(the_published_traffic_data_have_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
