/* Chooses a view, and fits a shape into it. */
#include "picture/camera.h"

static const float degree = (float)M_PI / 180;

static void find_covariance(const shape *body, vector rows[3])
{
    const float share = 1 / (float)body->node_count;
    vector mean = {0};
    for (size_t node = 0; node < body->node_count; node++)
        mean = add_scaled(mean, share, body->points[node]);
    for (size_t node = 0; node < body->node_count; node++) {
        const vector offset = add_scaled(body->points[node], -1, mean);
        rows[0] = add_scaled(rows[0], share * offset.x, offset);
        rows[1] = add_scaled(rows[1], share * offset.y, offset);
        rows[2] = add_scaled(rows[2], share * offset.z, offset);
    }
}

/* The adjugate's leading eigenvector is the thinnest direction, and its eigenvalue the product of the other
 * two variances. */
view usual_view(const shape *body)
{
    vector rows[3] = {0}, thinnest = {0.1F, -0.3F, 1};
    find_covariance(body, rows);
    if (rows[2].z == 0) /* a line too, which has no thinnest direction */
        return (view){0, 90, 0};
    const vector adjugate[3] = {cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1])};
    for (int i = 0; i < 20; i++)
        thinnest = unit(transform(adjugate, thinnest));
    const float variance = dot(thinnest, transform(rows, thinnest));
    if (variance * variance >= 0.005F * dot(thinnest, transform(adjugate, thinnest)))
        return (view){20, 25, 0};
    const float elevation = roundf(atan2f(thinnest.z, hypotf(thinnest.x, thinnest.y)) / degree);
    return elevation > 75 ? (view){0, 90, 0}
                          : (view){roundf(atan2f(thinnest.x, -thinnest.y) / degree), elevation, 0};
}

void camera_aim(camera *eye, view angles)
{
    const float azimuth = angles.azimuth * degree, elevation = angles.elevation * degree,
                roll = angles.roll * degree;
    const vector towards = {sinf(azimuth) * cosf(elevation), -cosf(azimuth) * cosf(elevation),
                            sinf(elevation)},
                 level = {cosf(azimuth), sinf(azimuth), 0};
    eye->axes[0] = add_scaled(add_scaled((vector){0}, cosf(roll), level), -sinf(roll), cross(towards, level));
    eye->axes[1] = cross(towards, eye->axes[0]);
    eye->axes[2] = towards;
}

camera camera_fit(const shape *body, view angles, int size, bool turns)
{
    camera eye = {0};
    float left = INFINITY, right = -INFINITY, bottom = INFINITY, top = -INFINITY;
    for (int turn = turns ? 355 : 0; turn >= 0; turn -= 5) {
        camera_aim(&eye, (view){angles.azimuth + (float)turn, angles.elevation, angles.roll});
        for (size_t node = 0; node < body->node_count; node++) {
            const vector at = transform(eye.axes, body->points[node]);
            left = fminf(left, at.x), right = fmaxf(right, at.x);
            bottom = fminf(bottom, at.y), top = fmaxf(top, at.y);
        }
    }
    if (body->triangle_count == 0)
        eye.node_radius = fmaxf(1, (float)size * fminf(0.025F, 0.18F / sqrtf((float)body->node_count)));
    const float margin = 1 + eye.node_radius;
    eye.zoom = ((float)size - 2 * margin) / fmaxf(1e-3F, fmaxf(right - left, top - bottom));
    eye.width = (int)lrintf((right - left) * eye.zoom + 2 * margin);
    eye.height = (int)lrintf((top - bottom) * eye.zoom + 2 * margin);
    eye.left = left - margin / eye.zoom;
    eye.top = top + margin / eye.zoom;
    return eye;
}

vector camera_project(const camera *eye, vector point)
{
    const vector at = transform(eye->axes, point);
    return (vector){(at.x - eye->left) * eye->zoom, (eye->top - at.y) * eye->zoom, at.z * eye->zoom};
}
