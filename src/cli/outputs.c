#include "outputs.h"

#include "platform/file.h"

static const char *path_of(const struct command_line *line, enum output_kind kind)
{
    return command_line_get(line, kind == OUTPUT_DROPPED  ? "dropped"
                                  : kind == OUTPUT_REPORT ? "report"
                                  : ASKS_FOR(line, SETS)  ? "export_sets"
                                                          : "output");
}

static bool is_wanted(const struct command_line *line, enum output_kind kind)
{
    return kind == OUTPUT_ANSWER ? !ASKS_FOR(line, NO_JOIN) : path_of(line, kind) != NULL;
}

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

bool outputs_check_names(struct outputs *outputs, const struct command_line *line, struct io *io)
{
    enum file_format named = format_of_name(command_line_get(line, "output_format"));
    enum output_kind table = is_wanted(line, OUTPUT_DROPPED) ? OUTPUT_DROPPED : OUTPUT_ANSWER;
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++) {
        const char *path = path_of(line, kind);
        enum file_format *format = &outputs->formats[kind];
        *format = named && kind == table ? named : path ? format_of_path(path) : FORMAT_UNKNOWN;
        if (kind == OUTPUT_ANSWER && format_is_binary(*format) &&
            (ASKS_FOR(line, COUNT) || ASKS_FOR(line, SETS)))
            return error_misuse(&io->error, "cannot write %s: %s writes text, not %s",
                                path ? path : "standard output",
                                ASKS_FOR(line, COUNT) ? "--count" : "--export-sets",
                                format_name(*format));
        if (!outfile_check_name(io, path, *format))
            return false;
    }
    return true;
}

static bool refuse(struct io *io, const char *path, const char *what)
{
    return error_misuse(&io->error, "%s is also %s; write to another file",
                        is_standard(path) ? "standard output" : path, what);
}

static bool check_inputs(const struct command_line *line, const struct dataset *inputs,
                         const char *path, struct io *io)
{
    for (uint32_t i = 0; i < line->input_count; i++)
        for (size_t shard = 0; shard < inputs[i].listing.count; shard++)
            if (outfile_is_input(path, inputs[i].listing.shards[shard].path))
                return refuse(io, path, "an input");
    return true;
}

/* Whether writing the output of that kind would change the file at `path`. */
static bool would_write(const struct outputs *outputs, const struct command_line *line,
                        const struct dataset *inputs, enum output_kind kind, const char *path)
{
    const char *own = path_of(line, kind);
    if (kind == OUTPUT_ANSWER && outputs->has_folder)
        return !is_standard(path) && outfolder_holds(&outputs->folder, &inputs->listing, path);
    if (is_standard(path))
        return is_standard(own);
    return outfile_is_input(own, path) || (!is_standard(own) && paths_name_one_file(own, path));
}

static bool open_output(struct outputs *outputs, const struct command_line *line,
                        const struct dataset *inputs, enum output_kind kind, struct io *io)
{
    const char *path = path_of(line, kind);
    const char *index = line->request->index_path;
    bool is_folder = kind == OUTPUT_ANSWER && copies_rows(line) && outfolder_is_meant(path);
    outputs->has_folder |= is_folder;
    if (is_folder ? !outfolder_open(&outputs->folder, io, path, inputs, line->input_count)
                  : !check_inputs(line, inputs, path, io))
        return false;
    const char *labels = command_line_get(line, "labels");
    if (labels && would_write(outputs, line, inputs, kind, labels))
        return refuse(io, labels, "the labels");
    if (index && would_write(outputs, line, inputs, kind, index))
        return refuse(io, is_folder ? index : path, "the index");
    for (enum output_kind earlier = 0; earlier < kind; earlier++)
        if (is_wanted(line, earlier) && would_write(outputs, line, inputs, earlier, path))
            return refuse(io, path, "the output");
    if (kind == OUTPUT_DROPPED && outputs->has_folder && !inputs->listing.is_lone &&
        !is_standard(path) && outfolder_would_list(&outputs->folder, path))
        return error_misuse(&io->error,
                            "%s would later be read as a shard of %s; write it elsewhere, or start "
                            "its name with _",
                            path, outputs->folder.path);
    if (!command_line_get(line, "force") && ssjoin_is_index_file(path))
        return error_misuse(
            &io->error,
            "%s is an index, and the output would destroy it; choose another name, or add --force",
            path);
    return is_folder || outfile_open(&outputs->files[kind], io, path) ||
           (outfolder_is_meant(path) &&
            error_append(&io->error,
                         "; only the rows of --dedup and --unmatched go into a folder"));
}

bool outputs_open(struct outputs *outputs, const struct command_line *line,
                  const struct dataset *inputs, struct io *io)
{
    const char *index = line->request->index_path;
    struct file_status status;
    if (ASKS_FOR(line, CHANGE) && !check_inputs(line, inputs, index, io))
        return false;
    if (index && !ASKS_FOR(line, SAVE) && path_status_of(index, &status))
        io->denied |= status.denied;
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++)
        if (is_wanted(line, kind) && !open_output(outputs, line, inputs, kind, io))
            return false;
    return true;
}

bool outputs_commit(struct outputs *outputs)
{
    for (enum output_kind kind = OUTPUT_KINDS; kind-- > 0;)
        if (outputs->files[kind].kind != OUTFILE_CLOSED && !outfile_commit(&outputs->files[kind]))
            return false;
    return true;
}

void outputs_close(struct outputs *outputs, bool has_failed)
{
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++)
        outfile_close(&outputs->files[kind]);
    if (has_failed)
        outfolder_close(&outputs->folder);
}
