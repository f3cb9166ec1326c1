/* The files of presets/, which the build turns into text in the library. */
#ifndef TROP_RUN_PRESETS_H
#define TROP_RUN_PRESETS_H

typedef struct {
    const char *algorithm;
    const char *yaml;
} trop_preset_file;

/* Ends with {NULL}. */
extern const trop_preset_file trop_preset_files[];

#endif
