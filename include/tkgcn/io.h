/** @file
 *  Mesh and series files: the API of libtkgcn-io, a second library that only programs which read files need.
 *  A file's extension, in any letter case, selects its format. tkgcn_error_message() explains a failure. */
#ifndef TKGCN_IO_H
#define TKGCN_IO_H

#include <tkgcn/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a file holds. */
typedef enum tkgcn_file_kind {
    TKGCN_FILE_UNKNOWN = 0, /**< Nothing that this library reads. */
    TKGCN_FILE_MESH = 1,    /**< A mesh: `.pts` or `.fac`. */
    TKGCN_FILE_SERIES = 2   /**< A series of frames: `.npy`. */
} tkgcn_file_kind;

/** @return What the name of the file at @p path says that it holds. The file is not opened. */
TKGCN_API tkgcn_file_kind tkgcn_file_kind_of(const char *path);

/** The nodes and cells of a mesh file, in the file's order and units. It may be shared between threads. */
typedef struct tkgcn_mesh tkgcn_mesh;

/** Reads a mesh. Where a format takes several files, @p path names any one of them. */
TKGCN_API tkgcn_status tkgcn_mesh_read(const char *path, tkgcn_mesh **mesh);

/** Frees a mesh. NULL is allowed. */
TKGCN_API void tkgcn_mesh_release(tkgcn_mesh *mesh);

/** Creates the graph of a mesh, which does not depend on the mesh afterwards. */
TKGCN_API tkgcn_status tkgcn_mesh_create_graph(const tkgcn_mesh *mesh, tkgcn_graph **graph);

/** @param length  Receives the number of values. May be NULL.
 *  @return The coordinates, `[node][3]`, valid until the mesh is released. */
TKGCN_API const double *tkgcn_mesh_points(const tkgcn_mesh *mesh, size_t *length);

/** @param length  Receives the number of values. May be NULL.
 *  @return The nodes of the triangles, `[triangle][3]`, counted from 0, valid until the mesh is released. */
TKGCN_API const int32_t *tkgcn_mesh_triangles(const tkgcn_mesh *mesh, size_t *length);

/** @return The path of file number @p index, from 0, of those that were read; NULL past the last one. */
TKGCN_API const char *tkgcn_mesh_file(const tkgcn_mesh *mesh, size_t index);

/** An open file of frames, `[frame][node]` or `[frame][node][channel]`. It may be shared between threads. */
typedef struct tkgcn_series tkgcn_series;

/** Opens a series and checks that the file holds all that its header promises. No frame is read yet. */
TKGCN_API tkgcn_status tkgcn_series_open(const char *path, tkgcn_series **series);

/** Closes a series. NULL is allowed. */
TKGCN_API void tkgcn_series_release(tkgcn_series *series);

/** @return The number of frames. */
TKGCN_API size_t tkgcn_series_frame_count(const tkgcn_series *series);

/** @return The number of nodes in a frame. */
TKGCN_API size_t tkgcn_series_node_count(const tkgcn_series *series);

/** @return The number of values at each node: 1 if there is no channel axis. */
TKGCN_API size_t tkgcn_series_channel_count(const tkgcn_series *series);

/** @return The number of axes: 3 with a channel axis, 2 without. */
TKGCN_API size_t tkgcn_series_rank(const tkgcn_series *series);

/** Reads as many frames as @p frames holds, from frame @p first on, and rounds them to float. NaN and
 *  infinity pass through, and a value past the range of float becomes infinite.
 *  @param length  The number of values in @p frames: one or more whole frames. */
TKGCN_API tkgcn_status tkgcn_series_read(const tkgcn_series *series, size_t first, float *frames,
                                         size_t length);

/** Checks that @p path names a format that tkgcn_series_write() can write. The file is not touched. */
TKGCN_API tkgcn_status tkgcn_series_check_name(const char *path);

/** Writes a series. A file at @p path is replaced atomically.
 *  @param length  The number of values in @p frames: the product of @p shape.
 *  @param shape   The counts of frames, nodes and, if @p rank is 3 and not 2, channels. */
TKGCN_API tkgcn_status tkgcn_series_write(const char *path, const float *frames, size_t length,
                                          const size_t *shape, size_t rank);

#ifdef __cplusplus
}
#endif
#endif
