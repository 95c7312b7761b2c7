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
    TKGCN_FILE_UNKNOWN = 0, /**< Nothing that this library knows. */
    TKGCN_FILE_MESH = 1,    /**< A mesh or a network. */
    TKGCN_FILE_SERIES = 2,  /**< A series of frames. */
    TKGCN_FILE_NODES = 3    /**< A set of nodes: `.vtx`. */
} tkgcn_file_kind;

/** @return What the name of the file at @p path says that it holds, even if its format must be converted
 *  first. Only a CSV file is opened: it counts as a mesh if it looks like an edge list or adjacency matrix.
 */
TKGCN_API tkgcn_file_kind tkgcn_file_kind_of(const char *path);

/** Whether the first row of numbers in a CSV series names the columns. A row of words always does. */
typedef enum tkgcn_csv_header {
    TKGCN_CSV_HEADER_AUTO = 0, /**< It does if it looks like identifiers; a notice then says so. */
    TKGCN_CSV_HEADER_YES = 1,  /**< It does. */
    TKGCN_CSV_HEADER_NO = 2    /**< It is the first frame. */
} tkgcn_csv_header;

/** The nodes and cells of a mesh file, in the file's order and units. It may be shared between threads. */
typedef struct tkgcn_mesh tkgcn_mesh;

/** Reads a mesh. Where a format takes several files, @p path names any one of them. */
TKGCN_API tkgcn_status tkgcn_mesh_read(const char *path, tkgcn_mesh **mesh);

/** Reads a network from CSV, with the places of its nodes.
 *  @param coordinates  A CSV file with a row for each node. With NULL, this is tkgcn_mesh_read(). */
TKGCN_API tkgcn_status tkgcn_mesh_read_with_coordinates(const char *path, const char *coordinates,
                                                        tkgcn_mesh **mesh);

/** Creates a mesh from the cells of a graph, or else from its edges, to write it or to find its surface. */
TKGCN_API tkgcn_status tkgcn_mesh_create_from_graph(const tkgcn_graph *graph, tkgcn_mesh **mesh);

/** Writes a mesh, with its nodes in the same order. Files that are there are replaced atomically. A format
 *  that lacks some of its types of cell gets the triangles or tetrahedra that they split into, or the
 * surface. */
TKGCN_API tkgcn_status tkgcn_mesh_write(const tkgcn_mesh *mesh, const char *path);

/** Frees a mesh. NULL is allowed. */
TKGCN_API void tkgcn_mesh_release(tkgcn_mesh *mesh);

/** Creates the graph of a mesh, which does not depend on the mesh afterwards. Its edges are those of all
 *  cells, without diagonals. Its cells are the solids, split into tetrahedra, or if there are none, the
 * faces, split into triangles. */
TKGCN_API tkgcn_status tkgcn_mesh_create_graph(const tkgcn_mesh *mesh, tkgcn_graph **graph);

/** @param length  Receives the number of values. May be NULL.
 *  @return The coordinates, `[node][3]`, valid until the mesh is released; NULL if there are none. */
TKGCN_API const double *tkgcn_mesh_points(const tkgcn_mesh *mesh, size_t *length);

/** @param length  Receives the number of values. May be NULL.
 *  @return The surface, `[triangle][3]`: the faces, and the boundary of the solids, which is wound
 *          anticlockwise as seen from outside. Nodes count from 0. Valid until the mesh is released. */
TKGCN_API const int32_t *tkgcn_mesh_triangles(const tkgcn_mesh *mesh, size_t *length);

/** @param length  Receives the number of values. May be NULL.
 *  @return The fibre of each cell of the mesh's graph, `[cell][3]`, for a simulator; NULL if there are none.
 */
TKGCN_API const double *tkgcn_mesh_fibres(const tkgcn_mesh *mesh, size_t *length);

/** @param length  Receives the number of values. May be NULL.
 *  @return The region of each cell of the mesh's graph, for a simulator; NULL if there are none. */
TKGCN_API const int32_t *tkgcn_mesh_regions(const tkgcn_mesh *mesh, size_t *length);

/** @return Notice number @p index, from 0, about what the reader had to assume; NULL past the last one. */
TKGCN_API const char *tkgcn_mesh_notice(const tkgcn_mesh *mesh, size_t index);

/** @return The path of file number @p index, from 0, of those that were read; NULL past the last one. */
TKGCN_API const char *tkgcn_mesh_file(const tkgcn_mesh *mesh, size_t index);

/** Reads a set of nodes from openCARP's `.vtx`.
 *  @param nodes  Receives them, counted from 0. May be NULL, with a @p capacity of 0, to ask for the count.
 *  @param count  Receives their number. */
TKGCN_API tkgcn_status tkgcn_nodes_read(const char *path, int32_t *nodes, size_t capacity, size_t *count);

/** An open file of frames, `[frame][node]` or `[frame][node][channel]`. It may be shared between threads. */
typedef struct tkgcn_series tkgcn_series;

/** Opens a series and checks that the file holds all that its header promises. CSV is read at once;
 *  other formats are read as frames are asked for. */
TKGCN_API tkgcn_status tkgcn_series_open(const char *path, tkgcn_series **series);

/** Like tkgcn_series_open(), with the choices that some formats need. The others ignore them.
 *  @param field  The name of a point field of VTK files. NULL takes the only one, or the active scalars. */
TKGCN_API tkgcn_status tkgcn_series_open_with(const char *path, const char *field, tkgcn_csv_header header,
                                              tkgcn_series **series);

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

/** @return The time from one frame to the next; 0 if the file gives none, or if its frames are uneven. */
TKGCN_API double tkgcn_series_time_step(const tkgcn_series *series);

/** @return The time of the first frame; 0 if the file gives none. Dates count in seconds from 1970. */
TKGCN_API double tkgcn_series_start_time(const tkgcn_series *series);

/** @return The unit of time, such as "ms"; empty if the file gives none. */
TKGCN_API const char *tkgcn_series_time_unit(const tkgcn_series *series);

/** @return The unit of the values, such as "mV"; empty if the file gives none. */
TKGCN_API const char *tkgcn_series_unit(const tkgcn_series *series);

/** @return The name of the point field of VTK files; empty for other formats. */
TKGCN_API const char *tkgcn_series_field(const tkgcn_series *series);

/** @return Notice number @p index, from 0, about what the reader had to assume; NULL past the last one. */
TKGCN_API const char *tkgcn_series_notice(const tkgcn_series *series, size_t index);

/** Reads as many frames as @p frames holds, from frame @p first on, and rounds them to float. An empty
 *  cell is NaN. NaN and infinity pass through, and a value past the range of float becomes infinite.
 *  @param length  The number of values in @p frames: one or more whole frames. */
TKGCN_API tkgcn_status tkgcn_series_read(const tkgcn_series *series, size_t first, float *frames,
                                         size_t length);

/** Checks that @p path names a format that tkgcn_series_write() can write. The file is not touched. */
TKGCN_API tkgcn_status tkgcn_series_check_name(const char *path);

/** Checks that, and that the format holds @p channel_count channels. */
TKGCN_API tkgcn_status tkgcn_series_check_channels(const char *path, size_t channel_count);

/** Writes a series of bare values; a tkgcn_writer adds times, units and a mesh. A file at @p path is replaced
 * atomically.
 *  @param length  The number of values in @p frames: the product of @p shape.
 *  @param shape   The counts of frames, nodes and, if @p rank is 3 and not 2, channels. */
TKGCN_API tkgcn_status tkgcn_series_write(const char *path, const float *frames, size_t length,
                                          const size_t *shape, size_t rank);

/** Frames to be written, with what describes them. Each format keeps what it can hold. */
typedef struct tkgcn_writer tkgcn_writer;

/** Creates a writer for fields of one shape, as tkgcn_series_write() takes it. */
TKGCN_API tkgcn_status tkgcn_writer_create(const size_t *shape, size_t rank, tkgcn_writer **writer);

/** Frees a writer. NULL is allowed. */
TKGCN_API void tkgcn_writer_release(tkgcn_writer *writer);

/** Adds a field, such as "forecast". A `.pvd` collection holds up to 16, and other formats one.
 *  @param frames  Is not copied, so it must last until the writer has written. */
TKGCN_API tkgcn_status tkgcn_writer_add_field(tkgcn_writer *writer, const char *name, const float *frames,
                                              size_t length);

/** Sets the mesh that `.pvd` needs. It is not copied, so it must last until the writer has written. */
TKGCN_API tkgcn_status tkgcn_writer_set_mesh(tkgcn_writer *writer, const tkgcn_mesh *mesh);

/** Sets the time of the first frame and the step, which may be 0 if it is unknown. */
TKGCN_API tkgcn_status tkgcn_writer_set_time(tkgcn_writer *writer, double start, double step);

/** Sets the unit of the values and that of time, each of at most 31 bytes. NULL leaves one as it is. */
TKGCN_API tkgcn_status tkgcn_writer_set_units(tkgcn_writer *writer, const char *unit, const char *time_unit);

/** Takes the units, the times and the nodes' names from a series.
 *  @param first  The frame of @p series that the first one written stands for. It may lie past the end. */
TKGCN_API tkgcn_status tkgcn_writer_continue_series(tkgcn_writer *writer, const tkgcn_series *series,
                                                    size_t first);

/** Writes the fields. After a failure, the files that were there are still whole. */
TKGCN_API tkgcn_status tkgcn_writer_write(const tkgcn_writer *writer, const char *path);

/** Writes any other file, such as a picture, as those above are written: one at @p path is replaced
 * atomically. */
TKGCN_API tkgcn_status tkgcn_file_write(const char *path, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif
#endif
