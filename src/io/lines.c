/* Plain lines. Two parallel passes count the line breaks and then note where they are, and the
 * library reads the text where it lies. */
#include "scan.h"
#include "stages.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK 64

struct job {
    struct input *input;
    char line_end;
    size_t pieces;
    uint64_t
        *lines_before; /* for each piece, and one more; at first, the count of the one before */
    _Atomic uint64_t crlfs;
};

/* Bit i is set if text[at + i] is `byte`. */
static inline uint64_t block_mask(struct span text, size_t at, char byte)
{
    uint64_t mask = 0;
    if (text.size - at >= BLOCK) {
        for (size_t i = 0; i < BLOCK; i += SCAN_WIDTH)
            mask |= (uint64_t)scan_equal(text.bytes + at + i, byte) << i;
    } else {
        for (size_t i = 0; at + i < text.size; i++)
            mask |= (uint64_t)(text.bytes[at + i] == byte) << i;
    }
    return mask;
}

static void count_piece(void *user, size_t piece, size_t lane)
{
    (void)lane;
    struct job *job = user;
    struct span text = job->input->text;
    size_t at = piece * STORE_STRIDE;
    size_t end = min64(at + STORE_STRIDE, text.size);
    uint64_t lines = 0;
    uint64_t crlfs = 0;
    uint64_t return_before = at > 0 && text.bytes[at - 1] == '\r';
    for (; at < end; at += BLOCK) {
        uint64_t ends = block_mask(text, at, job->line_end);
        uint64_t returns = block_mask(text, at, '\r');
        lines += (uint64_t)__builtin_popcountll(ends);
        if (returns | return_before)
            crlfs +=
                (uint64_t)__builtin_popcountll(ends & ~returns & (returns << 1 | return_before));
        return_before = returns >> (BLOCK - 1);
    }
    job->lines_before[piece + 1] = lines;
    job->crlfs += crlfs;
    store_trim(&job->input->io->store);
}

static void note_piece(void *user, size_t piece, size_t lane)
{
    (void)lane;
    struct job *job = user;
    struct span text = job->input->text;
    uint64_t *starts = area_numbers(&job->input->starts) + 1;
    uint64_t line = job->lines_before[piece];
    /* Bounded by the count, in case another process writes to the file between the passes. */
    uint64_t last = job->lines_before[piece + 1];
    size_t end = min64((piece + 1) * STORE_STRIDE, text.size);
    char line_end = job->line_end;
    for (size_t at = piece * STORE_STRIDE; at < end; at += BLOCK) {
        for (uint64_t ends = block_mask(text, at, line_end); ends && line < last; ends &= ends - 1)
            starts[line++] = at + (size_t)__builtin_ctzll(ends) + 1;
        /* Short lines make eight bytes of offsets from each byte of text. */
        if ((at + BLOCK) % (STORE_STRIDE / 8) == 0)
            store_trim(&job->input->io->store);
    }
    while (line < last)
        starts[line++] = end;
}

static void run_pass(struct job *job, pool_lane_fn *step)
{
    struct io *io = job->input->io;
    io_run(io, io_walkers(io, job->input->text.size), job->pieces, step, job);
}

static uint64_t count_breaks(struct job *job, char line_end)
{
    job->line_end = line_end;
    run_pass(job, count_piece);
    for (size_t piece = 0; piece < job->pieces; piece++)
        job->lines_before[piece + 1] += job->lines_before[piece];
    return job->lines_before[job->pieces];
}

/* No one gap fits where only some lines end in CRLF, or where some are to be empty. */
static bool copy_lines(struct input *input, bool drop_returns)
{
    struct field *field = &input->fields[0];
    ssjoin_column lines = input->records;
    if (!area_push(&input->io->store, &field->offsets, 0, &input->io->error))
        return false;
    size_t since_trim = 0;
    for (uint64_t i = 0; i < input->count; i++) {
        struct span line = column_string(&lines, i);
        line.size -= drop_returns && line.size > 0 && line.bytes[line.size - 1] == '\r';
        if (missing_is_named(&input->spec->na, line))
            line.size = 0;
        if (!area_append(&input->io->store, &field->bytes, line.bytes, line.size,
                         &input->io->error) ||
            !area_push(&input->io->store, &field->offsets, field->bytes.size, &input->io->error))
            return false;
        store_walked(&input->io->store, &since_trim, 2 * (line.size + sizeof(uint64_t)));
    }
    input->records = field_finish(input->io, field);
    return true;
}

static bool find_lines(struct job *job)
{
    struct input *input = job->input;
    struct span text = input->text;
    uint64_t breaks = count_breaks(job, '\n');
    if (breaks == 0)
        breaks = count_breaks(job, '\r');
    bool open_end = text.size > 0 && text.bytes[text.size - 1] != job->line_end;
    input->count = breaks + open_end;
    size_t size = (input->count + 1) * sizeof(uint64_t);
    if (!input_check_count(input, input->count) ||
        !area_reserve(&input->io->store, &input->starts, size, &input->io->error))
        return false;
    input->starts.size = size;
    run_pass(job, note_piece);

    bool stray_return = open_end && text.bytes[text.size - 1] == '\r';
    bool mixed = stray_return || (job->crlfs > 0 && job->crlfs < breaks);
    uint32_t gap = job->crlfs > 0 && !mixed ? 2 : 1;
    uint64_t *starts = area_numbers(&input->starts);
    starts[0] = 0;
    if (open_end)
        starts[input->count] = text.size + gap;
    input->records = (ssjoin_column){.bytes = text.bytes, .offsets = starts, .gap = gap};
    return (!mixed && input->spec->na.count == 0) || copy_lines(input, mixed);
}

static void count_markers(void *user, size_t piece, size_t lane)
{
    (void)lane;
    struct job *job = user;
    struct input *input = job->input;
    ssjoin_column lines = input->records;
    uint64_t end = piece + 1 == job->pieces ? input->count : job->lines_before[piece + 1];
    for (uint64_t line = job->lines_before[piece]; line < end; line++)
        missing_count(&input->markers, column_string(&lines, line));
    store_trim(&input->io->store);
}

bool lines_read(struct input *input)
{
    struct job job = {.input = input, .pieces = input->text.size / STORE_STRIDE + 1};
    input->format = FORMAT_LINES;
    strcpy(input->column_list, "plain lines");
    job.lines_before = calloc(job.pieces + 1, sizeof *job.lines_before);
    if (!job.lines_before)
        return error_no_memory(&input->io->error);
    bool ok = find_lines(&job);
    if (ok)
        run_pass(&job, count_markers);
    free(job.lines_before);
    return ok;
}
