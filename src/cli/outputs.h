/* The files that a run writes, opened before any work unless one would destroy something. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "command_line.h"
#include "io/outfolder.h"

enum output_kind {
    OUTPUT_ANSWER,
    OUTPUT_DROPPED,
    OUTPUT_REPORT,
    OUTPUT_KINDS
};

/* Starts zeroed. */
struct outputs {
    struct outfile files[OUTPUT_KINDS]; /* closed where there is none, or a folder */
    enum file_format formats[OUTPUT_KINDS];
    struct outfolder folder;
    bool has_folder;
};

/* Needs no input. */
bool outputs_check_names(struct outputs *outputs, const struct command_line *line, struct io *io);

/* For inputs that are listed. */
bool outputs_open(struct outputs *outputs, const struct command_line *line,
                  const struct dataset *inputs, struct io *io);

/* The list of dropped rows first, so that no row is ever gone without it. */
bool outputs_commit(struct outputs *outputs);

/* Leaves nothing unfinished behind. */
void outputs_close(struct outputs *outputs, bool has_failed);

#endif
