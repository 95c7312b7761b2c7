/* The table of file formats. A new format is one file and one row here. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/number.h"

#include <string.h>
#include <strings.h>

enum {
    TRIANGLES = 1 << TK_CELL_TRIANGLE,
    SURFACES = TRIANGLES | 1 << TK_CELL_QUAD | 1 << TK_CELL_POLYGON,
    LINES = 1 << TK_CELL_LINE,
    ELEMENTS = LINES | TRIANGLES | 1 << TK_CELL_QUAD | 1 << TK_CELL_TETRAHEDRON | 1 << TK_CELL_PYRAMID |
               1 << TK_CELL_PRISM | 1 << TK_CELL_HEXAHEDRON,
    ANY_CELLS = INT32_MAX,
};

static const tk_file_format formats[] = {
    {".pts", TKGCN_FILE_MESH, .read_mesh = tk_pts_read, .write_mesh = tk_elem_write, .cell_types = ELEMENTS},
    {".fac", TKGCN_FILE_MESH, .read_mesh = tk_pts_read, .write_mesh = tk_fac_write, .cell_types = TRIANGLES},
    {".elem", TKGCN_FILE_MESH, .read_mesh = tk_pts_read, .write_mesh = tk_elem_write, .cell_types = ELEMENTS},
    {".lon", TKGCN_FILE_MESH, .read_mesh = tk_pts_read},
    {".vtx", .kind = TKGCN_FILE_NODES},
    {".obj", TKGCN_FILE_MESH, .read_mesh = tk_obj_read, .write_mesh = tk_obj_write,
     .cell_types = SURFACES | LINES},
    {".npy", TKGCN_FILE_SERIES, .open_series = tk_npy_open, .read_frames = tk_binary_read_frames,
     .write_series = tk_npy_write},
    {".igb", TKGCN_FILE_SERIES, .open_series = tk_igb_open, .read_frames = tk_binary_read_frames,
     .write_series = tk_igb_write, .check_channels = tk_igb_check_channels},
    {".csv", .read_mesh = tk_csv_read_mesh, .open_series = tk_csv_open, .read_frames = tk_csv_read_frames,
     .write_series = tk_csv_write_series, .write_mesh = tk_csv_write_mesh, .cell_types = ANY_CELLS},
    {".pvd", TKGCN_FILE_SERIES, true, tk_pvd_read_mesh, tk_pvd_open, tk_vtk_read_frames,
     .write_series = tk_pvd_write},
    {".vtk", TKGCN_FILE_MESH, true, tk_vtk_read_mesh, tk_vtk_open, tk_vtk_read_frames,
     .write_mesh = tk_vtk_write, .cell_types = ANY_CELLS},
    {".vtu", TKGCN_FILE_MESH, true, tk_vtk_read_mesh, tk_vtk_open, tk_vtk_read_frames,
     .write_mesh = tk_vtu_write, .cell_types = ANY_CELLS},
    {".vtp", TKGCN_FILE_MESH, true, tk_vtk_read_mesh, tk_vtk_open, tk_vtk_read_frames,
     .write_mesh = tk_vtp_write, .cell_types = SURFACES},
};

static const char with_meshio[] = "convert it with meshio, as in 'meshio convert FILE mesh.vtu'";

/* Formats that users have and that we do not read. */
static const struct {
    const char *extensions;
    tkgcn_file_kind kind;
    const char *name, *advice;
} others[] = {
    {".msh", TKGCN_FILE_MESH, "a Gmsh mesh", with_meshio},
    {".ply", TKGCN_FILE_MESH, "a PLY mesh", with_meshio},
    {".stl", TKGCN_FILE_MESH, "an STL mesh", with_meshio},
    {".off", TKGCN_FILE_MESH, "an OFF mesh", with_meshio},
    {".mesh|.meshb", TKGCN_FILE_MESH, "a Medit mesh", with_meshio},
    {".inp", TKGCN_FILE_MESH, "an Abaqus mesh", with_meshio},
    {".node|.ele", TKGCN_FILE_MESH, "a TetGen mesh", with_meshio},
    {".xdmf|.xmf", TKGCN_FILE_MESH, "XDMF", with_meshio},
    {".exo|.ex2|.e", TKGCN_FILE_MESH, "Exodus", with_meshio},
    {".bpts|.belem|.blon", TKGCN_FILE_MESH, "openCARP's binary mesh",
     "convert it to carp_txt with 'meshtool convert'"},
    {".pvtu|.pvtp|.vtm|.vti|.vtr|.vts|.vtkhdf", TKGCN_FILE_MESH,
     "a VTK file of several parts, a regular grid or VTKHDF",
     "apply ParaView's Append Datasets or Merge Blocks filter, and save as .vtu"},
    {".mat", TKGCN_FILE_SERIES, "a MATLAB file",
     "load it with scipy.io.loadmat, and save one array with numpy.save"},
    {".h5|.hdf5|.hdf", TKGCN_FILE_SERIES, "an HDF5 file",
     "load it with h5py or pandas.read_hdf, and save one array with numpy.save"},
    {".nc", TKGCN_FILE_SERIES, "a NetCDF file", "load it with xarray, and save one array with numpy.save"},
    {".npz", TKGCN_FILE_SERIES, "a NumPy archive",
     "load it with numpy.load, and save one array with numpy.save"},
    {".xlsx|.xls|.ods", TKGCN_FILE_SERIES, "a spreadsheet", "save it as CSV"},
    {".tsv|.txt", TKGCN_FILE_SERIES, "plain text", "if it is a table, with any delimiter, rename it to .csv"},
    {".gz", TKGCN_FILE_SERIES, "compressed with gzip", "unpack it with gunzip"},
    {".bz2", TKGCN_FILE_SERIES, "compressed with bzip2", "unpack it with bunzip2"},
    {".xz", TKGCN_FILE_SERIES, "compressed with xz", "unpack it with unxz"},
    {".zst", TKGCN_FILE_SERIES, "compressed with Zstandard", "unpack it with unzstd"},
    {".zip", TKGCN_FILE_SERIES, "a zip archive", "unpack it with unzip"},
};

static const char *extension_of(const char *path)
{
    return path && strrchr(path, '.') ? strrchr(path, '.') : "";
}

static bool serves(const tk_file_format *format, tk_file_use use)
{
    return (use == TK_READ_MESH && format->read_mesh) || (use == TK_WRITE_MESH && format->write_mesh) ||
           (use == TK_READ_SERIES && format->open_series) || (use == TK_WRITE_SERIES && format->write_series);
}

static const tk_file_format *find(const char *path)
{
    for (size_t i = 0; i < TK_COUNT(formats); i++)
        if (strcasecmp(extension_of(path), formats[i].extension) == 0)
            return &formats[i];
    return NULL;
}

/* The count of `others` if it is none of them. */
static size_t find_other(const char *path)
{
    size_t i = 0;
    while (i < TK_COUNT(others) && !tk_is_one_of(extension_of(path), others[i].extensions))
        i++;
    return i;
}

tkgcn_status tk_file_format_find(const char *path, tk_file_use use, const tk_file_format **format)
{
    static const char *const actions[] = {[TK_READ_MESH] = "read a mesh from",
                                          [TK_WRITE_MESH] = "write a mesh to",
                                          [TK_READ_SERIES] = "read a series from",
                                          [TK_WRITE_SERIES] = "write a series to"};
    *format = find(path);
    if (*format && serves(*format, use))
        return TKGCN_OK;
    size_t other = find_other(path), length = 0;
    if (other < TK_COUNT(others) && (use == TK_READ_MESH || use == TK_READ_SERIES))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "cannot %s '%s', which is %s; %s", actions[use], path,
                       others[other].name, others[other].advice);
    char known[TK_MESSAGE_SIZE] = "";
    for (size_t i = 0; i < TK_COUNT(formats); i++)
        if (serves(&formats[i], use))
            length += tk_format(known + length, sizeof known - length, "%s%s", length ? ", " : "",
                                formats[i].extension);
    const char *last = strrchr(known, ',');
    return TK_FAIL(TKGCN_ERROR_FORMAT, "cannot %s '%s': its name must end in %.*s or%s", actions[use], path,
                   (int)(last - known), known, last + 1);
}

tkgcn_file_kind tkgcn_file_kind_of(const char *path)
{
    TK_FLOAT_SCOPE;
    const tk_file_format *format = find(path);
    if (!format)
        return find_other(path) < TK_COUNT(others) ? others[find_other(path)].kind : TKGCN_FILE_UNKNOWN;
    if (format->kind != TKGCN_FILE_UNKNOWN)
        return format->kind;
    return tk_csv_looks_like_network(path) ? TKGCN_FILE_MESH : TKGCN_FILE_SERIES;
}
