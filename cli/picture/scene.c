/* Sets up a scene. */
#include "picture/scene.h"

#include "arguments.h"

outcome scene_open(scene *stage, const tkgcn_graph *graph, const char *angles)
{
    if (!tkgcn_graph_has_points(graph))
        return FAIL(
            FAILURE,
            "the network has no coordinates to draw its nodes at; give --mesh with --coordinates FILE");
    TRY(shape_load(&stage->body, graph));
    float given[3] = {0};
    stage->angles = angles && parse_numbers(angles, given)
                        ? (view){fmodf(given[0], 360), fmodf(given[1], 360), fmodf(given[2], 360)}
                        : usual_view(&stage->body);
    return typeface_open(&stage->font);
}

void scene_close(scene *stage)
{
    shape_free(&stage->body);
    raster_free(&stage->seen);
    typeface_close(&stage->font);
}

outcome scene_frame(scene *stage, int size, size_t rows, size_t columns, bool turns)
{
    const double most = (double)(rows > columns ? rows : columns);
    stage->eye =
        camera_fit(&stage->body, stage->angles, size ? size : (int)fmax(200, 720 / sqrt(most)), turns);
    return scene_turn(stage, 0);
}

outcome scene_turn(scene *stage, float degrees)
{
    view turned = stage->angles;
    turned.azimuth += degrees;
    camera_aim(&stage->eye, turned);
    return raster_find(&stage->seen, &stage->body, &stage->eye);
}
