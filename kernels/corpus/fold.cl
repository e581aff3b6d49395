/* Pre-processing: folds flat UTF-8 records, given by their starts, into one text.
 *
 * Work is shared by bytes, not records, so that neither one huge record nor a million empty ones
 * land on one work-item. Record r owns the positions from starts[r] + r, its bytes and at least one
 * more, and a work-item takes a segment of SEGMENT positions. fold_measure counts each segment's
 * folded bytes and token slots; from their scan, fold_write writes the text. That has
 * END_OF_RECORD before the first record and after each. */
#include "corpus/lanes.cl"
#include "corpus/segments.cl"

/* As with the ids in tokenize.cl, a group's first bytes go through local memory. */
#define STAGED_BYTES (GROUP == 1 ? 0 : GROUP * (SEGMENT + 4))

struct folder {
    GLOBAL u8 *out;
    LOCAL u8 *staged;
    u32 base; /* the first byte that is staged */
    u32 bytes;
    u32 slots; /* one for each character, or for each word */
    u32 after_space;
    u32 end;      /* of the bytes that it may write */
    u32 unspaced; /* it has met words that unspaced.cl must split */
};

INLINE void append(struct folder *f, bool write, u32 byte)
{
    if (write && f->bytes - f->base < STAGED_BYTES)
        f->staged[f->bytes - f->base] = (u8)byte;
    else if (write)
        f->out[f->bytes] = (u8)byte;
    f->bytes++;
}

INLINE void put_byte(struct folder *f, struct grammar grammar, bool write, u32 byte)
{
    u32 space = (byte == ' ') & (grammar.spaces != 0);
    if (space & f->after_space)
        return;
    append(f, write, byte);
    f->slots += ((grammar.split == SPLIT_GRAMS) & !is_continuation(byte)) | f->after_space;
    f->after_space = space;
    if (space & (grammar.spaces == 2)) {
        append(f, write, ' ');
        f->slots++;
    }
}

/* Flags the ASCII bytes that are past an odd number of edges. */
INLINE ulong4 flag_runs(ulong4 bytes, GLOBAL const u32 *edges, u32 count)
{
    uint8 odd = 0;
#pragma unroll
    for (u32 i = 0; i < count; i++)
        odd ^= as_uint8(bytes) + edges[i];
    return as_ulong4(odd) & FLAGS;
}

/* Writes the flagged bytes, and after them up to eight more. In each lane, a byte moves down by
 * one, two and four places as its count of gaps has those bits. */
INLINE void write_flagged(GLOBAL u8 *out, ulong4 bytes, ulong4 flags)
{
    ulong4 gaps = (flags ^ FLAGS) >> 7;
#pragma unroll
    for (u32 shift = 8; shift < 64; shift *= 2)
        gaps += gaps << shift;
    ulong4 lengths = 8 - (gaps >> 56);
    gaps &= flagged_bytes(flags);
    bytes &= flagged_bytes(flags);
#pragma unroll
    for (u32 bit = 0; bit < 3; bit++) {
        ulong4 moving = flagged_bytes(gaps << (7 - bit) & FLAGS);
        bytes = (bytes & ~moving) | (bytes & moving) >> (8 << bit);
        gaps = (gaps & ~moving) | (gaps & moving) >> (8 << bit);
    }
    ((GLOBAL struct loose_lane *)out)->lane = bytes.x;
    ((GLOBAL struct loose_lane *)(out += lengths.x))->lane = bytes.y;
    ((GLOBAL struct loose_lane *)(out += lengths.y))->lane = bytes.z;
    ((GLOBAL struct loose_lane *)(out + lengths.z))->lane = bytes.w;
}

/* For a CPU: put_byte for the ASCII that `text` starts with, up to `count` bytes and LANE_BYTES.
 * Returns how many it took. */
INLINE u32 put_lanes(struct folder *f, bool grams, bool write, GLOBAL const u8 *text, u32 count,
                     GLOBAL const u32 *table)
{
    ulong4 bytes = load_lanes(text);
    count = min(count, LANE_BYTES);
    if (has_bits(bytes & FLAGS))
        count = min(count, lowest_bit(flag_bits(bytes & FLAGS)));
    ulong4 taken = first_bytes((int)count) & FLAGS;
    ulong4 spaces = flag_runs(bytes, table + FOLD_EDGES + CASE_EDGES, SPACE_EDGES);
    ulong4 after_space = spaces << 8 | (ulong4)((u64)f->after_space << 63, spaces.xyz) >> 56;
    ulong4 kept = taken & ~(spaces & after_space);
    if (write) {
        bytes |= flag_runs(bytes, table + FOLD_EDGES, CASE_EDGES) >> 2;
        write_flagged(f->out + f->bytes, (bytes & ~flagged_bytes(spaces)) | spaces >> 2, kept);
    }
    f->bytes += count_flags(kept);
    f->slots += count_flags(grams ? kept : kept & after_space);
    f->after_space = table[text[count - 1]] == ' ';
    return count;
}

/* Folds ASCII from text[at], which is such, until `stop` at the latest. Returns where it ended. */
INLINE u32 put_ascii(struct folder *f, struct grammar grammar, bool write, struct raw_text raw,
                     u32 at, u32 stop, GLOBAL const u32 *table)
{
    GLOBAL const u8 *text = raw.bytes;
    if (grammar.spaces != 1 || folds_names(grammar.fold)) {
        u32 byte = fold_ascii(table, grammar.fold, text[at]);
        if (byte != NONE)
            put_byte(f, grammar, write, byte);
        return at + 1;
    }
    /* Most text comes here, where the compiler knows the spaces and no character goes. */
    grammar.spaces = 1;
    table += grammar.fold * FOLD_VARIANT_WORDS;
    while (GROUP == 1 && at + 8 <= stop && at + LANE_BYTES <= raw.size &&
           !(load_lanes(text + at).x & FLAGS) && (!write || f->bytes + LANE_BYTES <= f->end))
        at += put_lanes(f, grammar.split == SPLIT_GRAMS, write, text + at, stop - at, table);
    GLOBAL const u8 *next = text + at;
    for (; next < text + stop && *next < 0x80; next++)
        put_byte(f, grammar, write, table[*next] & 0x7F);
    return (u32)(next - text);
}

INLINE void put_edge(struct folder *f, struct grammar grammar, bool write, u32 length, u32 pad)
{
    if (grammar.spaces)
        put_byte(f, grammar, write, ' ');
    else if (length)
#pragma unroll 1
        for (u32 i = 0; i < grammar.pad; i++)
            put_byte(f, grammar, write, pad);
}

/* For a segment that starts inside a record: moves *at to the first character that the segment
 * owns and that folding keeps, and finds whether a space comes before it. A segment with nothing to
 * write does not look back, so a run of dropped characters is walked only once. If that is too
 * long, the host starts again with raw.kept, which shows where the run begins. */
INLINE bool resume(struct raw_text raw, u32 r, u32 segment, u32 *at, GLOBAL const u32 *table,
                   u32 variant, GLOBAL u32 *status)
{
    GLOBAL const u8 *text = raw.bytes;
    u32 start = raw.starts[r];
    u32 end = record_end(raw, r);
    u32 limit = (segment + 1) * SEGMENT - r;
    if (*at < end) {
        u32 lead = character_start(text, start, *at);
        if (lead < *at)
            *at = min(lead + sequence_length(text[lead]), end);
    }
    u32 back = *at;
    while (*at < min(end, limit) && last_folded(text, *at, end, table, variant) == NONE)
        *at += sequence_length(text[*at]);
    if (raw.kept) {
        u32 run = lower_bound(raw.kept, 0, segment, raw.kept[segment]) * SEGMENT;
        back = min(back, max(run + 4, start + r) - r);
    }
    for (u32 from = back; *at < limit && back > start;) {
        if (!raw.kept && from - back > LONG_WALK) {
            raise_to(&status[STATUS_FAR_RESUME], 1);
            break;
        }
        back = character_start(text, start, back - 1);
        u32 byte = last_folded(text, back, end, table, variant);
        if (byte != NONE)
            return byte == ' ';
    }
    return true;
}

INLINE void fold_segment(struct raw_text raw, GLOBAL const u32 *table, struct grammar grammar,
                         u32 segment, struct folder *f, bool write, GLOBAL u32 *slot_starts,
                         GLOBAL u32 *status)
{
    GLOBAL const u8 *text = raw.bytes;
    u32 position = segment * SEGMENT;
    for (u32 r = record_at(raw, position);
         r < raw.records && raw.starts[r] + r < position + SEGMENT; r++) {
        u32 start = raw.starts[r];
        u32 end = record_end(raw, r);
        u32 limit = position + SEGMENT - r;
        u32 at = start;
        if (start + r >= position) {
            if (write)
                slot_starts[r] = f->slots;
            f->after_space = 0;
            put_edge(f, grammar, write, end - start, '#');
        } else if (position - r <= end) {
            u32 resumed = position - r;
            f->after_space = resume(raw, r, segment, &resumed, table, grammar.fold, status);
            at = resumed;
        } else {
            continue;
        }
        for (u32 stop = min(end, limit); at < stop;) {
            u32 byte = text[at];
            if (byte < 0x80) {
                at = put_ascii(f, grammar, write, raw, at, stop, table);
                continue;
            }
            u32 code = decode_utf8(text + at, end - at);
            if (code == NONE) {
                atomic_max(&status[STATUS_BAD_TEXT], ~r);
                break;
            }
            u32 length;
            GLOBAL const u8 *bytes = fold_code(table, grammar.fold, code, text + at, &length);
#pragma unroll 1
            for (u32 i = 0; i < length; i++) {
                put_byte(f, grammar, write, bytes[i]);
                if (!write && grammar.split == SPLIT_WORDS && !f->unspaced)
                    f->unspaced = unspaced_gram(bytes + i);
            }
            at += sequence_length(byte);
        }
        if (end < limit) {
            put_edge(f, grammar, write, end - start, '$');
            append(f, write, END_OF_RECORD);
        }
    }
}

/* Writes the bytes of each segment to `counts`, and after them the slots of each. */
KERNEL fold_measure(RANGE, struct raw_text raw, GLOBAL const u32 *table, struct grammar grammar,
                    GLOBAL u64 *counts, GLOBAL u32 *status)
{
    FOR_EACH (segment) {
        struct folder f = {0, 0, 0, 0, 0, 0, 0, 0};
        fold_segment(raw, table, grammar, segment, &f, false, 0, status);
        counts[segment] = f.bytes;
        counts[raw.segments + segment] = f.slots;
        if (f.unspaced)
            raise_to(&status[STATUS_UNSPACED], 1);
    }
}

/* Writes the padded text, and where each record's token slots start (one more than records). */
KERNEL fold_write(RANGE, struct raw_text raw, GLOBAL const u32 *table, struct grammar grammar,
                  GLOBAL const u64 *offsets, GLOBAL u8 *folded, GLOBAL u32 *slot_starts,
                  GLOBAL u32 *status)
{
    LOCAL u8 staged[STAGED_BYTES + 1];
    FOR_EACH_GROUP (k) {
        u32 base = first_folded_byte(offsets, k * GROUP);
        u32 end = min((k + 1) * GROUP, raw.segments);
        u32 count = min(first_folded_byte(offsets, end) - base, (u32)STAGED_BYTES);
        u32 segment = k * GROUP + LOCAL_ID;
        if (segment < end) {
            struct folder f = {folded,
                               staged,
                               base,
                               first_folded_byte(offsets, segment),
                               first_slot(offsets, raw.segments, segment),
                               0,
                               first_folded_byte(offsets, segment + 1),
                               0};
            fold_segment(raw, table, grammar, segment, &f, true, slot_starts, status);
            if (segment == raw.segments - 1) {
                slot_starts[raw.records] = f.slots;
                pad_folded(folded, f.bytes);
            }
        }
        SYNC();
        for (u32 i = LOCAL_ID; i < count; i += GROUP)
            folded[base + i] = staged[i];
        SYNC();
    }
}
