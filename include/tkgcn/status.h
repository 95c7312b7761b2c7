/** @file
 *  Status codes, the error message and the library's version. */
#ifndef TKGCN_STATUS_H
#define TKGCN_STATUS_H

#include <stddef.h>
#include <stdint.h>

/** Marks a function that the shared library exports. */
#define TKGCN_API __attribute__((visibility("default")))

#define TKGCN_VERSION_MAJOR 0 /**< Rises when the API breaks. */
#define TKGCN_VERSION_MINOR 1 /**< Rises when the API grows. */
#define TKGCN_VERSION_PATCH 0 /**< Rises with fixes. */
/** The version of these headers, as tkgcn_version() encodes it. */
#define TKGCN_VERSION (TKGCN_VERSION_MAJOR * 10000 + TKGCN_VERSION_MINOR * 100 + TKGCN_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

/** What a call returns. After a failure, tkgcn_error_message() names the cause, every handle is as it was,
 *  and a handle that the call should have created is NULL. */
typedef enum tkgcn_status {
    TKGCN_OK = 0,             /**< Success. */
    TKGCN_ERROR_ARGUMENT = 1, /**< A null pointer, or a value that is out of range or not finite. */
    TKGCN_ERROR_SHAPE = 2,    /**< An array of the wrong length, or objects that do not fit together. */
    TKGCN_ERROR_CONFIG = 3,   /**< An unknown key, a bad value, or settings that contradict each other. */
    TKGCN_ERROR_STATE = 4,    /**< The handle is not ready for this call. */
    TKGCN_ERROR_MEMORY = 5,   /**< An allocation failed. */
    TKGCN_ERROR_IO = 6,       /**< The system could not read or write a file. */
    TKGCN_ERROR_FORMAT = 7,   /**< A file is cut, damaged or of another kind. */
    TKGCN_ERROR_DIVERGED = 8, /**< A computation left the finite numbers. */
    TKGCN_CANCELLED = 9       /**< A callback asked to stop. */
} tkgcn_status;

/** @return A short, static description of @p status. */
TKGCN_API const char *tkgcn_status_name(tkgcn_status status);

/** @return The cause of this thread's latest failure, valid until its next one; empty if there was none. */
TKGCN_API const char *tkgcn_error_message(void);

/** Replaces this thread's message with a copy of @p message, for code that is layered on this library. */
TKGCN_API void tkgcn_error_set_message(const char *message);

/** @return The version of the loaded library: major * 10000 + minor * 100 + patch. */
TKGCN_API uint32_t tkgcn_version(void);

/** @return The version of the loaded library as static text, such as "1.2.0". */
TKGCN_API const char *tkgcn_version_string(void);

#ifdef __cplusplus
}
#endif
#endif
