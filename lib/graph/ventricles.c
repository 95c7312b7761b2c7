/* The built-in ventricles: a thick left one and a crescent-shaped right one, both open at the base. The apex
 * points to -z, and the right ventricle lies towards +x. Lengths are in millimetres. */
#include "graph/isosurface.h"

#include "base/failure.h"
#include "base/float_state.h"

enum { NODE_COUNT = 1094 };

/* Close to the distance from the surface of an ellipsoid around (centre, 0, 0). */
static double ellipsoid(tk_point at, double centre, tk_point radii)
{
    tk_point unit = {(at.x - centre) / radii.x, at.y / radii.y, at.z / radii.z};
    double level = tk_length(unit);
    double slope = tk_length((tk_point){unit.x / radii.x, unit.y / radii.y, unit.z / radii.z});
    return slope > 0 ? level * (level - 1) / slope : -radii.y;
}

/* The part that two solids share, its crease rounded over `width`. */
static double common(double a, double b, double width)
{
    double overlap = fmax(width - fabs(a - b), 0);
    return fmax(a, b) + overlap * overlap / (4 * width);
}

static double myocardium(tk_point at)
{
    const double base = 12;
    double left = ellipsoid(at, 0, (tk_point){31, 31, 70});
    double left_cavity = ellipsoid(at, 0, (tk_point){20, 20, 57});
    double right = ellipsoid(at, 17, (tk_point){49, 32, 58});
    double right_cavity = common(ellipsoid(at, 17, (tk_point){41, 24, 48}), -left, 8);
    double outside = -common(-left, -right, 2);
    return common(fmax(outside, -fmin(left_cavity, right_cavity)), at.z - base, 6);
}

tkgcn_status tkgcn_graph_create_ventricles(tkgcn_graph **graph)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(graph);
    *graph = NULL;
    static const tk_solid ventricles = {myocardium, {-36.3, -51.1, -76.7}, 27, 4.2};
    return tk_graph_create_isosurface(&ventricles, NODE_COUNT, graph);
}
