/* A run's folder. */
#ifndef PGTUNE_FOLDER_H
#define PGTUNE_FOLDER_H

#include "files.h"
#include "format/yaml.h"

#define OPTIONS_FILE "pgtune.yaml"
#define JOURNAL_FILE "journal.yaml"
#define CATALOGUE_FILE "knobs.yaml"
#define WARM_START_FILE "warm-start.csv"
#define TRIALS_FILE "trials.csv"
#define CONFIRMATION_FILE "confirmation.csv"
#define CHART_FILE "trials.svg"
#define REPORT_FILE "report.txt"
#define RESULT_FILE "result.json"
#define SQL_FILE "tuned.sql"
#define CONF_FILE "tuned.conf"
#define RESTART_LOG "restart.log"
#define SCRIPTS_FOLDER "scripts"
#define SCRATCH_FOLDER "scratch"

/* Makes and locks *folder, which must hold no run. If it is "", chooses one in runs/. */
trop_status folder_create(trop_arena *arena, const char **folder);

/* Keeps other tuners out until this process ends. */
trop_status folder_lock(const char *folder);

/* Removes a run's files, and then the folder if it is empty. */
void folder_discard(const char *folder);

/* Removes what only a finished run has. */
void folder_discard_result(const char *folder);

/* The run's own YAML files carry the format's version. */
trop_yaml *folder_new_yaml(trop_arena *arena);
trop_status folder_load_yaml(trop_arena *arena, const char *file, const trop_yaml **root);

#endif
