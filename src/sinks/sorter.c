#include "sinks/sorter.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define CHUNK_ROWS 2048
#define MIN_READ_ROWS 256
#define MAX_READ_ROWS (64 * KIB)

struct run {
    struct match *rows; /* all of them, or a window on the file */
    u64 room;           /* for rows */
    u64 next;
    u64 end;
    u64 file_offset; /* of the rows not read yet */
    u64 file_rows;
};

static u64 budget(const struct sorter *sorter)
{
    return sorter->job->options.max_memory / 4;
}

struct sorter sorter_start(struct job *job, enum match_order order)
{
    return (struct sorter){.job = job, .order = order, .file = -1};
}

static void release_rows(struct run *run)
{
    pages_free(run->rows, run->room * sizeof *run->rows);
    run->rows = NULL;
}

void sorter_release(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->count; i++)
        release_rows(&sorter->runs[i]);
    free(sorter->runs);
    if (sorter->file >= 0)
        close(sorter->file);
}

int sorter_compare(const struct sorter *sorter, const struct match *x, const struct match *y)
{
    if (sorter->order == BY_SIMILARITY) {
        u32 measure = sorter->job->rule.measure;
        int sign = compare_scores(score_of(measure, y), score_of(measure, x));
        if (sign)
            return sign;
    }
    u64 x_key = (u64)x->left << 32 | x->right;
    u64 y_key = (u64)y->left << 32 | y->right;
    return (x_key > y_key) - (x_key < y_key);
}

static int compare(const void *x, const void *y, void *sorter)
{
    return sorter_compare(sorter, x, y);
}

static bool transfer(struct sorter *sorter, bool writing, void *bytes, u64 size, u64 offset)
{
    for (u64 done = 0; done < size;) {
        u8 *at = (u8 *)bytes + done;
        ssize_t moved = writing ? pwrite(sorter->file, at, size - done, (off_t)(offset + done))
                                : pread(sorter->file, at, size - done, (off_t)(offset + done));
        if (moved > 0)
            done += (u64)moved;
        else if (moved == 0 || errno != EINTR)
            return temp_file_failed(sorter->job->options.temp_dir, moved ? errno : EIO,
                                    &sorter->job->error);
    }
    return true;
}

/* Whether the run has a next row, after reading more if it must. */
static bool has_row(struct sorter *sorter, struct run *run)
{
    if (run->next < run->end)
        return true;
    u64 count = min64(run->file_rows, run->room);
    u64 size = count * sizeof *run->rows;
    if (count == 0 || !transfer(sorter, false, run->rows, size, run->file_offset))
        return false;
    run->file_offset += size;
    run->file_rows -= count;
    run->next = 0;
    run->end = count;
    return true;
}

static bool comes_before(struct sorter *sorter, const struct run *x, const struct run *y)
{
    return sorter_compare(sorter, &x->rows[x->next], &y->rows[y->next]) < 0;
}

static void sift_down(struct sorter *sorter, struct run **heap, size_t count, size_t i)
{
    struct run *moved = heap[i];
    for (size_t child = 2 * i + 1; child < count; i = child, child = 2 * i + 1) {
        child += child + 1 < count && comes_before(sorter, heap[child + 1], heap[child]);
        if (!comes_before(sorter, heap[child], moved))
            break;
        heap[i] = heap[child];
    }
    heap[i] = moved;
}

/* Merges the runs from `first` on. */
static void merge(struct sorter *sorter, size_t first, consume_fn *consume, void *context)
{
    struct job *job = sorter->job;
    struct run **heap = calloc(sorter->count + 1, sizeof(struct run *));
    if (!heap) {
        error_no_memory(&job->error);
        return;
    }
    size_t count = 0;
    for (size_t i = first; i < sorter->count; i++)
        if (has_row(sorter, &sorter->runs[i]))
            heap[count++] = &sorter->runs[i];
    for (size_t i = count / 2; i-- > 0;)
        sift_down(sorter, heap, count, i);
    while (count > 1 && job->error.status == SSJOIN_OK) {
        struct match chunk[CHUNK_ROWS];
        size_t rows = 0;
        while (rows < CHUNK_ROWS && count > 1) {
            chunk[rows++] = heap[0]->rows[heap[0]->next++];
            if (!has_row(sorter, heap[0]))
                heap[0] = heap[--count];
            sift_down(sorter, heap, count, 0);
        }
        consume(context, chunk, rows);
    }
    while (count == 1 && job->error.status == SSJOIN_OK && has_row(sorter, heap[0])) {
        u64 rows = min64(heap[0]->end - heap[0]->next, CHUNK_ROWS);
        consume(context, heap[0]->rows + heap[0]->next, rows);
        heap[0]->next += rows;
    }
    free(heap);
}

static void append_to_file(void *context, const struct match *rows, size_t count)
{
    struct sorter *sorter = context;
    transfer(sorter, true, (void *)rows, count * sizeof *rows, sorter->file_size);
    sorter->file_size += count * sizeof *rows;
    job_advance(sorter->job, PHASE_COLLECT, 0);
}

/* Merges the runs in memory into one more run in the file. */
static void spill(struct sorter *sorter)
{
    if (sorter->file < 0)
        sorter->file = temp_file_open(sorter->job->options.temp_dir, &sorter->job->error);
    if (sorter->file < 0 || sorter->count == sorter->in_file)
        return;
    u64 start = sorter->file_size;
    merge(sorter, sorter->in_file, append_to_file, sorter);
    while (sorter->count > sorter->in_file)
        release_rows(&sorter->runs[--sorter->count]);
    sorter->runs[sorter->count++] = (struct run){
        .file_offset = start, .file_rows = (sorter->file_size - start) / sizeof(struct match)};
    sorter->in_file = sorter->count;
    sorter->held = 0;
}

void sorter_add(struct sorter *sorter, struct matches *matches)
{
    if (!array_reserve(&sorter->runs, &sorter->capacity, sorter->count + 1, sizeof *sorter->runs)) {
        error_no_memory(&sorter->job->error);
        return;
    }
    if (sorter->order == BY_SIMILARITY)
        qsort_r(matches->rows, matches->count, sizeof *matches->rows, compare, sorter);
    sorter->runs[sorter->count++] =
        (struct run){.rows = matches->rows, .room = matches->count, .end = matches->count};
    sorter->held += round_up(matches->count * sizeof *matches->rows, 4 * KIB);
    matches->rows = NULL;
    if (sorter->held > budget(sorter))
        spill(sorter);
}

void sorter_drain(struct sorter *sorter, consume_fn *consume, void *context)
{
    if (sorter->in_file)
        spill(sorter);
    for (size_t i = 0; i < sorter->in_file; i++) {
        struct run *run = &sorter->runs[i];
        run->room = clamp64(budget(sorter) / sorter->in_file / sizeof *run->rows, MIN_READ_ROWS,
                            MAX_READ_ROWS);
        run->rows = pages_allocate(run->room * sizeof *run->rows);
        if (!run->rows)
            error_no_memory(&sorter->job->error);
    }
    if (sorter->job->error.status == SSJOIN_OK)
        merge(sorter, 0, consume, context);
}
