#include "join/keys.h"

#include <stdlib.h>

#include "device/embedded.h"
#include "unicode.h"

#define CHECK_EVERY 16384 /* records, between looks at progress and mapped pages */
#define MAX_EXPANSION 11  /* folded bytes for a byte */

struct numbering {
    struct job *job;
    u64 *table; /* the upper half of a hash and then a record + 1, or 0 */
    u64 mask;
    struct scratch {
        u8 *bytes;
        u64 length;
        size_t capacity;
    } mine, other;
};

/* Appends a folded column and END_OF_RECORD, or nothing if it is blank. False if it is not UTF-8.
 */
static bool fold_column(struct span text, u32 variant, struct scratch *out)
{
    u64 start = out->length;
    u64 end = start;
    for (u64 at = 0; at < text.length; at += sequence_length(text.bytes[at])) {
        u8 ascii = (u8)fold_ascii(fold_table, variant, text.bytes[at] & 0x7FU);
        const u8 *bytes = &ascii;
        u32 length = 1;
        if (text.bytes[at] >= 0x80) {
            u32 code = decode_utf8(text.bytes + at, (u32)min64(text.length - at, 4));
            if (code == NONE)
                return false;
            bytes = fold_code(fold_table, variant, code, text.bytes + at, &length);
        }
        for (u32 i = 0; i < length; i++)
            if (bytes[i] != ' ' || (end > start && out->bytes[end - 1] != ' '))
                out->bytes[end++] = bytes[i];
    }
    if (end > start) {
        end -= out->bytes[end - 1] == ' ';
        out->bytes[end++] = END_OF_RECORD;
    }
    out->length = end;
    return true;
}

/* Leaves `out` empty if any of the record's keys is. */
static bool fold_keys(struct job *job, u32 record, struct scratch *out)
{
    const ssjoin_input *input = input_of(job, record);
    bool blank = false;
    out->length = 0;
    for (u32 k = 0; k < input->key_count; k++) {
        struct span text = column_span(&input->keys[k], row_of(job, record));
        u64 before = out->length;
        if (!array_reserve(&out->bytes, &out->capacity, before + text.length * MAX_EXPANSION + 1,
                           1))
            return error_no_memory(&job->error);
        if (!fold_column(text, job->options.keep, out))
            return record_error(job, record, &job->error, "the block key is not valid UTF-8");
        blank |= out->length == before;
    }
    out->length = blank ? 0 : out->length;
    return true;
}

/* A key's number is the first record that has it. */
static bool number_record(struct numbering *n, u32 record)
{
    struct job *job = n->job;
    if (!fold_keys(job, record, &n->mine))
        return false;
    if (n->mine.length == 0) {
        job->keys[record] = NONE;
        job->empty_keys++;
        return true;
    }
    u64 hash = hash_bytes(n->mine.bytes, n->mine.length, 0);
    for (u64 place = hash;; place++) {
        u64 *slot = &n->table[place & n->mask];
        if (*slot == 0)
            *slot = hash >> 32 << 32 | (record + 1);
        if (*slot >> 32 != hash >> 32)
            continue;
        u32 first = job->keys[record] = (u32)*slot - 1;
        if (first == record)
            return true;
        if (!fold_keys(job, first, &n->other))
            return false;
        if (n->other.length == n->mine.length &&
            !memcmp(n->other.bytes, n->mine.bytes, n->mine.length))
            return true;
    }
}

bool number_keys(struct job *job)
{
    if (job->inputs[0].key_count == 0)
        return true;
    struct numbering n = {.job = job, .mask = power_of_two_up(job->records * (u64)3 / 2 + 1) - 1};
    job->keys = store_allocate(&job->store, job->records, sizeof(u32), &job->error);
    n.table = store_allocate(&job->store, n.mask + 1, sizeof(u64), &job->error);
    bool ok = job->keys && n.table;
    for (u32 record = 0; ok && record < job->records; record++) {
        ok = number_record(&n, record);
        if (record % CHECK_EVERY == CHECK_EVERY - 1) {
            job_trim(job);
            ok = job_advance(job, PHASE_PARTITION, 0);
        }
    }
    store_release(&job->store, n.table);
    free(n.mine.bytes);
    free(n.other.bytes);
    return ok;
}
