/** @file
 *  Settings by key, from calls or from YAML. */
#ifndef TKGCN_CONFIG_H
#define TKGCN_CONFIG_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The settings of a model or a simulator; tkgcn_model_config_create() and tkgcn_simulator_config_create()
 *  make one. A key that has been set wins over the preset, and the preset over the default, in any order of
 *  calls. */
typedef struct tkgcn_config tkgcn_config;

/** Creates an independent copy. */
TKGCN_API tkgcn_status tkgcn_config_clone(const tkgcn_config *config, tkgcn_config **clone);

/** Frees a configuration. NULL is allowed. */
TKGCN_API void tkgcn_config_release(tkgcn_config *config);

/** Sets @p key, such as "codec.latent", to @p value, which is YAML: `64`, `true`, `[8, 16]`.
 *  @return TKGCN_ERROR_CONFIG for a bad value or an unknown key; the message names the nearest known one. */
TKGCN_API tkgcn_status tkgcn_config_set(tkgcn_config *config, const char *key, const char *value);

/** Sets a numeric @p key. */
TKGCN_API tkgcn_status tkgcn_config_set_number(tkgcn_config *config, const char *key, double value);

/** Sets every key of a YAML document of @p length bytes. Nested and dotted keys mean the same. */
TKGCN_API tkgcn_status tkgcn_config_read_yaml(tkgcn_config *config, const char *text, size_t length);

/** Sets every key of a YAML file. */
TKGCN_API tkgcn_status tkgcn_config_read_file(tkgcn_config *config, const char *path);

/** Gets the value of a numeric @p key. */
TKGCN_API tkgcn_status tkgcn_config_get_number(const tkgcn_config *config, const char *key, double *value);

/** Writes the value of @p key as YAML, or the whole configuration if @p key is NULL.
 *  @param text    Receives a terminated string of at most @p capacity bytes. NULL asks for the length alone.
 *  @param length  Receives the length of the whole text without its terminator. May be NULL.
 *  @return TKGCN_ERROR_SHAPE if @p text is too small. */
TKGCN_API tkgcn_status tkgcn_config_get(const tkgcn_config *config, const char *key, char *text,
                                        size_t capacity, size_t *length);

/** Writes the reference of every key and preset as Markdown. The arguments are those of tkgcn_config_get().
 */
TKGCN_API tkgcn_status tkgcn_config_describe(const tkgcn_config *config, char *text, size_t capacity,
                                             size_t *length);

#ifdef __cplusplus
}
#endif
#endif
