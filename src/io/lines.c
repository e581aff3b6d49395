/* Plain lines. Two parallel passes count the line breaks and then note where they are, and the
 * library reads the text where it lies. */
#include "scan.h"
#include "stages.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

#define BLOCK 64

struct line_scan {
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

static void count_piece(void *user, size_t piece, size_t thread)
{
    (void)thread;
    struct line_scan *scan = user;
    struct span text = scan->input->text;
    size_t at = piece * STORE_STRIDE;
    size_t end = min64(at + STORE_STRIDE, text.size);
    uint64_t lines = 0;
    uint64_t crlfs = 0;
    uint64_t return_before = at > 0 && text.bytes[at - 1] == '\r';
    for (; at < end; at += BLOCK) {
        uint64_t ends = block_mask(text, at, scan->line_end);
        uint64_t returns = block_mask(text, at, '\r');
        lines += (uint64_t)__builtin_popcountll(ends);
        if (returns | return_before)
            crlfs +=
                (uint64_t)__builtin_popcountll(ends & ~returns & (returns << 1 | return_before));
        return_before = returns >> (BLOCK - 1);
    }
    scan->lines_before[piece + 1] = lines;
    scan->crlfs += crlfs;
    store_trim(&scan->input->io->store);
}

static void note_piece(void *user, size_t piece, size_t thread)
{
    (void)thread;
    struct line_scan *scan = user;
    struct span text = scan->input->text;
    uint64_t *starts = area_numbers(&scan->input->starts) + 1;
    uint64_t line = scan->lines_before[piece];
    /* Bounded by the count, in case another process writes to the file between the passes. */
    uint64_t last = scan->lines_before[piece + 1];
    size_t end = min64((piece + 1) * STORE_STRIDE, text.size);
    char line_end = scan->line_end;
    for (size_t at = piece * STORE_STRIDE; at < end; at += BLOCK) {
        for (uint64_t ends = block_mask(text, at, line_end); ends && line < last; ends &= ends - 1)
            starts[line++] = at + (size_t)__builtin_ctzll(ends) + 1;
        /* Short lines make eight bytes of offsets from each byte of text. */
        if ((at + BLOCK) % (STORE_STRIDE / 8) == 0)
            store_trim(&scan->input->io->store);
    }
    while (line < last)
        starts[line++] = end;
}

static void run_pass(struct line_scan *scan, pool_lane_fn *step)
{
    struct io *io = scan->input->io;
    io_run(io, io_threads_for(io, scan->input->text.size), scan->pieces, step, scan);
}

static uint64_t count_breaks(struct line_scan *scan, char line_end)
{
    scan->line_end = line_end;
    run_pass(scan, count_piece);
    for (size_t piece = 0; piece < scan->pieces; piece++)
        scan->lines_before[piece + 1] += scan->lines_before[piece];
    return scan->lines_before[scan->pieces];
}

/* For lines that cannot be read in place, as where only some end in CRLF. */
static bool copy_lines(struct input *input, struct text_column *column, bool drop_returns)
{
    ssjoin_column lines = column->strings;
    column->strings = (ssjoin_column){0};
    size_t since_trim = 0;
    for (uint64_t i = 0; i < input->count; i++) {
        struct span line = column_string(&lines, i);
        line.size -= drop_returns && line.size > 0 && line.bytes[line.size - 1] == '\r';
        if (!column_append(column, input->io, &(struct cell){line.bytes, line.size, NULL}, i))
            return false;
        store_walked(&input->io->store, &since_trim, 2 * (line.size + sizeof(uint64_t)));
    }
    return true;
}

static bool find_lines(struct line_scan *scan)
{
    struct input *input = scan->input;
    struct span text = input->text;
    uint64_t breaks = count_breaks(scan, '\n');
    if (breaks == 0)
        breaks = count_breaks(scan, '\r');
    bool open_end = text.size > 0 && text.bytes[text.size - 1] != scan->line_end;
    input->count = breaks + open_end;
    size_t size = (input->count + 1) * sizeof(uint64_t);
    if (!input_check_count(input, input->count) ||
        !area_reserve(&input->io->store, &input->starts, size, &input->io->error))
        return false;
    input->starts.size = size;
    run_pass(scan, note_piece);

    bool stray_return = open_end && text.bytes[text.size - 1] == '\r';
    bool mixed = stray_return || (scan->crlfs > 0 && scan->crlfs < breaks);
    uint32_t gap = scan->crlfs > 0 && !mixed ? 2 : 1;
    uint64_t *starts = area_numbers(&input->starts);
    starts[0] = 0;
    if (open_end)
        starts[input->count] = text.size + gap;
    struct text_column *column = columns_add(&input->columns, input->io, span_of(""), 0);
    if (!column)
        return false;
    column->is_found = true;
    column->strings = (ssjoin_column){.bytes = text.bytes, .offsets = starts, .gap = gap};
    return (!mixed && !input->spec->no_gap) || input->spec->skip_values ||
           copy_lines(input, column, mixed);
}

bool lines_read(struct input *input)
{
    struct line_scan scan = {.input = input, .pieces = input->text.size / STORE_STRIDE + 1};
    input->format = FORMAT_LINES;
    input->folder_keys.count = 0;
    strcpy(input->own_names, "plain lines");
    scan.lines_before = calloc(scan.pieces + 1, sizeof *scan.lines_before);
    if (!scan.lines_before)
        return error_no_memory(&input->io->error);
    bool ok = find_lines(&scan);
    free(scan.lines_before);
    return ok;
}
