#include "parts.h"

#include "platform/thread.h"
#include "scan.h"

#include <stdlib.h>

#define PART_BYTES MIB
#define PARTS_PER_THREAD 4     /* so that a slow one does not hold the others up */
#define PART_MEMORY (16 * MIB) /* to allow for each: short rows make many offsets */

/* It keeps its areas from round to round. */
struct table_part {
    struct io io;
    struct input input;
    struct table_reader table;
    const char *start;
    const char *until;
    const char *stop; /* NULL if it failed */
};

struct part_round {
    struct table_reader *table;
    table_rows_fn *read;
    struct table_part *parts;
    size_t count;
    size_t threads;
    size_t placed;
};

static bool clear_part(struct table_part *part, const struct input *whole)
{
    struct input *input = &part->input;
    part->io.error.status = SSJOIN_OK;
    part->table = (struct table_reader){.input = input};
    input->text =
        (struct span){part->start, (size_t)(whole->text.bytes + whole->text.size - part->start)};
    input->count = input->starts.size = input->ends.size = 0;
    return columns_imitate(&input->columns, &part->io, &whole->columns);
}

static void read_part(void *user, size_t index, size_t thread)
{
    (void)thread;
    const struct part_round *round = user;
    const struct input *whole = round->table->input;
    struct table_part *part = &round->parts[index];
    part->stop = part->start;
    if (!clear_part(part, whole) || !round->read(NULL, &part->table, &part->stop, part->until) ||
        part->input.columns.count != whole->columns.count ||
        !columns_seal(&part->input.columns, &part->io, part->input.count))
        part->stop = NULL;
    store_trim(&whole->io->store);
}

static bool place_part(struct table_reader *table, struct table_part *part)
{
    struct input *whole = table->input;
    struct input *input = &part->input;
    struct io *io = whole->io;
    for (size_t i = 0; i < whole->columns.count; i++) {
        struct text_column *column = whole->columns.items[i];
        column->is_found |= input->columns.items[i]->is_found;
        if (!whole->spec->skip_values &&
            !column_extend(column, io, input->columns.items[i], whole->count, input->count))
            return false;
    }
    if (table->empty_rows == 0)
        table->first_empty_row = part->table.first_empty_row;
    if (input->count > 0)
        table->inner_empty_rows = table->empty_rows + part->table.inner_empty_rows;
    table->empty_rows += part->table.empty_rows;
    input->first = whole->count;
    whole->count += input->count;
    return input_check_count(whole, whole->count) &&
           io_lengthen(io, &whole->starts, whole->starts.size + input->starts.size) &&
           io_lengthen(io, &whole->ends, whole->ends.size + input->ends.size);
}

static void copy_offsets(const struct area *to, uint64_t first, const struct area *from,
                         uint64_t shift)
{
    for (size_t i = 0; i < from->size / sizeof shift; i++)
        area_numbers(to)[first + i] = area_numbers(from)[i] + shift;
}

static void copy_part(struct input *whole, struct table_part *part)
{
    const struct input *input = &part->input;
    for (size_t i = 0; i < whole->columns.count && !whole->spec->skip_values; i++)
        column_copy(whole->columns.items[i], whole->io, input->columns.items[i], &part->io,
                    input->first, input->count);
    uint64_t shift = (uint64_t)(part->start - whole->text.bytes);
    copy_offsets(&whole->starts, input->first, &input->starts, shift);
    copy_offsets(&whole->ends, input->first, &input->ends, shift);
}

/* Neighbours go to one thread, since two that touch a new huge page would both clear it. */
static void copy_parts(void *user, size_t share, size_t thread)
{
    (void)thread;
    const struct part_round *round = user;
    size_t end = min64((share + 1) * PARTS_PER_THREAD, round->placed);
    for (size_t i = share * PARTS_PER_THREAD; i < end; i++)
        copy_part(round->table->input, &round->parts[i]);
}

static const char *skip_bytes(const char *at, const char *end, size_t size)
{
    return at + min64((size_t)(end - at), size);
}

/* Moves `*at` past the parts that count, and sets `*all` to whether they all did. */
static bool run_round(struct part_round *round, const char **at, bool *all)
{
    struct input *whole = round->table->input;
    const char *end = whole->text.bytes + whole->text.size;
    size_t count = 0;
    for (const char *start = *at; count < round->count && start < end; count++) {
        const char *near = skip_bytes(start, end, PART_BYTES);
        round->parts[count].start = start;
        round->parts[count].until = start =
            scan_next_line(scan_line_end(near, skip_bytes(near, end, INPUT_MAX_LINE)), end);
    }
    io_run(whole->io, round->threads, count, read_part, round);
    size_t placed = 0;
    for (; placed < count && round->parts[placed].start == *at && round->parts[placed].stop;
         placed++) {
        if (!place_part(round->table, &round->parts[placed]))
            return false;
        *at = round->parts[placed].stop;
    }
    round->placed = placed;
    io_run(whole->io, round->threads, divide_up(placed, PARTS_PER_THREAD), copy_parts, round);
    *all = placed == count;
    return true;
}

static bool run_rounds(struct part_round *round, const char *at, void *reader)
{
    const struct input *whole = round->table->input;
    const char *end = whole->text.bytes + whole->text.size;
    /* The stretch that is read in order doubles, so little is wasted where cells hold line breaks.
     */
    for (size_t stretch = PART_BYTES; at < end; stretch *= 2) {
        if (!round->read(reader, round->table, &at, skip_bytes(at, end, stretch)))
            return false;
        for (bool all = true; all && at < end; stretch = all ? PART_BYTES / 2 : stretch)
            if (!run_round(round, &at, &all))
                return false;
    }
    return true;
}

bool table_read_rows(struct table_reader *table, const char *at, table_rows_fn *read, void *reader)
{
    const struct input *whole = table->input;
    struct io *io = whole->io;
    size_t threads =
        min64(min64(io_threads_for(io, whole->text.size), system_cores()),
              min64(io->max_memory / (4 * PARTS_PER_THREAD * PART_MEMORY), IO_MAX_THREADS));
    if (threads < 2 || io->is_serial)
        return read(reader, table, &at, whole->text.bytes + whole->text.size);
    size_t count = threads * PARTS_PER_THREAD;
    struct part_round round = {table, read, calloc(count, sizeof *round.parts), count,
                               .threads = threads};
    if (!round.parts)
        return error_no_memory(&io->error);
    for (struct table_part *part = round.parts; part < round.parts + count; part++) {
        io_open(&part->io, 4 * PART_MEMORY, io->store.directory);
        part->input = (struct input){.io = &part->io,
                                     .spec = whole->spec,
                                     .name = whole->name,
                                     .format = whole->format,
                                     .delimiter = whole->delimiter,
                                     .lf_rows = whole->lf_rows,
                                     .width = whole->width,
                                     .folder_keys = whole->folder_keys};
    }
    bool ok = run_rounds(&round, at, reader);
    for (struct table_part *part = round.parts; part < round.parts + count; part++) {
        columns_free(&part->input.columns, &part->io);
        area_free(&part->io.store, &part->input.starts);
        area_free(&part->io.store, &part->input.ends);
    }
    free(round.parts);
    return ok;
}
