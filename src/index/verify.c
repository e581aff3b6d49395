#include "index/verify.h"

#include <stdlib.h>

#include "measure/edits.h"

/* The text that one thread verifies in the time of a small join. */
#define GPU_BYTES (256 * KIB)
#define CPU_BYTES (2 * MIB)
#define CELLS_PER_BYTE 4 /* of an edit distance, that take as long as tokenizing one */

struct verified {
    struct row limbs[MAX_LIMBS];
    struct row_format format; /* its `limbs` is 0 if the pair is no match */
};

struct verification {
    const struct question *question;
    const struct source *source;
    const struct vocabulary *vocabulary;
    const struct keyed *pairs;
    struct row_format format;
    struct verified *results;
};

static u64 verified_bytes(const struct question *question, const struct source *source,
                          const struct shortlist *list)
{
    u64 bytes = 0;
    for (size_t i = 0; i < list->count; i++) {
        u64 length = max64(record_text(source, list->pairs[i].key).length,
                           record_text(source, left_records(source) + list->pairs[i].value).length);
        u64 band = question->tokenization.texts
                       ? allowed_edits(question->rule, (u32)length, (u32)length)
                       : 0;
        bytes += length * (1 + min64(2 * band, length) / CELLS_PER_BYTE);
    }
    return bytes;
}

/* A join refuses a text that is too long to compare, and says why. */
static bool may_be_too_long(const struct source *source)
{
    for (u32 record = 0; record < source->records; record++)
        if (record_text(source, record).length > MAX_TEXT_SIZE / MAX_EXPANSION)
            return true;
    return false;
}

bool verify_can_answer(const struct question *question)
{
    const ssjoin_options *options = &question->options;
    bool is_plain = options->answer == SSJOIN_ANSWER_PAIRS ||
                    options->answer == SSJOIN_ANSWER_TOP ||
                    (options->answer == SSJOIN_ANSWER_UNMATCHED && !deduplicates(options));
    return is_plain && !is_link(question) && !options->requirement_count &&
           !may_miss_short(question);
}

bool verify_suits(const struct lookup *lookup, const struct source *source,
                  const struct shortlist *list)
{
    const struct question *question = lookup->base.question;
    u64 forced = overrides_of(lookup)->host;
    if (!verify_can_answer(question) || forced == FORCE_OFF ||
        (question->tokenization.texts && may_be_too_long(source)))
        return false;
    return forced || verified_bytes(question, source, list) <=
                         (on_cpu(lookup) ? CPU_BYTES : GPU_BYTES) * pool_size(lookup->work.pool);
}

static bool keys_agree(const struct source *source, u32 left, u32 right)
{
    for (u32 pass = 0; pass < pass_count(source); pass++) {
        const u32 *blocks = source->any_keys ? source->key_blocks[pass] : source->blocks;
        if (!blocks || (blocks[left] != NONE && blocks[left] == blocks[right]))
            return true;
    }
    return false;
}

/* The edits between two texts if those are at most `most`, and else more. Only a band of the table
 * is filled. `cells` has room for three of its rows. */
static u32 edit_distance(u32 measure, const struct tokenizer *texts, u32 most, u32 *cells)
{
    const u32 *x = texts[0].codes;
    const u32 *y = texts[1].codes;
    u32 width = texts[1].code_count;
    u32 replacing = measure == MEASURE_INDEL ? 2 : 1;
    for (u32 j = 0; j <= width; j++)
        cells[j] = j;
    for (u32 i = 1; i <= texts[0].code_count; i++) {
        u32 *row = cells + (size_t)(i % 3) * (width + 2);
        const u32 *above = cells + (size_t)((i + 2) % 3) * (width + 2);
        const u32 *two_above = cells + (size_t)((i + 1) % 3) * (width + 2);
        u32 first = i > most ? i - most : 1;
        u32 last = (u32)min64(i + (u64)most, width);
        u32 least = row[first - 1] = first == 1 ? i : most + 1;
        for (u32 j = first; j <= last; j++) {
            u64 best = min64(min64(above[j], row[j - 1]) + 1,
                             above[j - 1] + (x[i - 1] != y[j - 1]) * replacing);
            if (measure == MEASURE_OSA && i > 1 && j > 1 && x[i - 1] == y[j - 2] &&
                x[i - 2] == y[j - 1])
                best = min64(best, two_above[j - 2] + 1);
            row[j] = (u32)best;
            least = (u32)min64(least, best);
        }
        row[last + 1] = most + 1;
        if (least > most)
            return least;
    }
    return cells[(size_t)(texts[0].code_count % 3) * (width + 2) + width];
}

static bool match_texts(struct rule rule, struct work_lane *lane, struct row *row)
{
    const struct tokenizer *texts = lane->tokenizers;
    struct key *room = &lane->tokenizers[1].spare;
    u32 a = row->left_size = texts[0].code_count;
    u32 b = row->right_size = texts[1].code_count;
    u32 most = allowed_edits(rule, a, b);
    if (a == 0 || b == 0 || max64(a, b) - min64(a, b) > most)
        return false;
    if (!array_reserve(&room->bytes, &room->capacity, 3 * (b + (size_t)2) * sizeof(u32), 1))
        return error_no_memory(lane->error);
    row->overlap = edit_distance(rule.measure, texts, most, (void *)room->bytes) + 1;
    return row->overlap <= most + 1;
}

static bool match_sets(const struct question *question, const struct tokenizer *sets,
                       struct row *row)
{
    bool multiset = question->tokenization.multiset;
    for (u32 i = 0; i < sets[1].bag.count; i++) {
        u32 number = bag_find(&sets[0].bag, bag_spelling(&sets[1].bag, i));
        if (number != NONE)
            row->overlap +=
                multiset ? (u32)min64(sets[0].bag.tokens[number].count, sets[1].bag.tokens[i].count)
                         : 1;
    }
    row->left_size = (u32)tokenizer_size(&sets[0], multiset);
    row->right_size = (u32)tokenizer_size(&sets[1], multiset);
    return row->overlap && is_match(question->rule, row->overlap, row->left_size, row->right_size);
}

/* Multiplies each token's count by its weight. */
static void weigh(struct bag *bag, const struct vocabulary *vocabulary)
{
    for (u32 i = 0; i < bag->count; i++)
        bag->tokens[i].count *= weight_for(
            vocabulary_frequency(vocabulary, bag_spelling(bag, i).text), vocabulary->records);
}

static bool match_vectors(const struct question *question, const struct tokenizer *vectors,
                          struct row *limbs)
{
    const struct bag *x = &vectors[0].bag;
    const struct bag *y = &vectors[1].bag;
    struct weighted_score score = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    for (u32 i = 0; i < x->count; i++)
        add_product(&score.left, x->tokens[i].count, x->tokens[i].count);
    for (u32 i = 0; i < y->count; i++) {
        u32 number = bag_find(x, bag_spelling(y, i));
        add_product(&score.right, y->tokens[i].count, y->tokens[i].count);
        add_product(&score.dot, y->tokens[i].count, number == NONE ? 0 : x->tokens[number].count);
    }
    for (u32 i = 0; i < MAX_LIMBS; i++)
        limbs[i] = (struct row){limbs->left, limbs->right, amount_limb(score.dot, i),
                                amount_limb(score.left, i), amount_limb(score.right, i)};
    return (score.dot.low || score.dot.high) &&
           (question->no_threshold ||
            weighted_reaches(score, (struct score){question->rule.num, question->rule.den}));
}

static bool read_record(const struct verification *v, struct work_lane *lane, u32 side, u32 record)
{
    struct tokenization tokenization = v->question->tokenization;
    struct tokenizer *tokenizer = &lane->tokenizers[side];
    struct excerpt text = record_text(v->source, record);
    if (!(tokenization.texts
              ? tokenizer_decode(tokenizer, tokenization.grammar.fold, text, lane->error)
              : tokenizer_split(tokenizer, tokenization.grammar, text, lane->error)))
        return blame(lane->error, side,
                     side ? right_row(v->source, row_of(v->source, record)) : record);
    if (tokenization.weighted)
        weigh(&tokenizer->bag, v->vocabulary);
    return true;
}

static bool verify_some(void *context, struct work_lane *lane, u64 first, u64 last)
{
    const struct verification *v = context;
    const struct question *question = v->question;
    for (u64 i = first, query = NONE; i < last; i++) {
        struct verified *result = &v->results[i];
        struct row *row = result->limbs;
        *result = (struct verified){
            .limbs = {{v->pairs[i].key, left_records(v->source) + v->pairs[i].value, 0, 0, 0}}};
        if (!keys_agree(v->source, row->left, row->right))
            continue;
        if ((row->left != query && !read_record(v, lane, 0, row->left)) ||
            !read_record(v, lane, 1, row->right))
            return false;
        query = row->left;
        if (question->tokenization.texts      ? match_texts(question->rule, lane, row)
            : question->tokenization.weighted ? match_vectors(question, lane->tokenizers, row)
                                              : match_sets(question, lane->tokenizers, row))
            result->format = v->format;
    }
    return true;
}

static int compare_best_first(const void *first, const void *second)
{
    const struct verified *x = first;
    const struct verified *y = second;
    return (int)row_before(BY_LEFT_SCORE, x->format, y->limbs, x->limbs) -
           (int)row_before(BY_LEFT_SCORE, x->format, x->limbs, y->limbs);
}

static void write_answer(const struct answer *base, struct verified *matches, size_t count)
{
    const ssjoin_options *options = &base->question->options;
    for (u32 query = 0; query < left_records(base->source); query++) {
        size_t own = 0;
        while (own < count && matches[own].limbs->left == query)
            own++;
        size_t wanted = options->answer == SSJOIN_ANSWER_PAIRS ? own
                        : options->answer == SSJOIN_ANSWER_TOP ? min64(own, options->top)
                                                               : 0;
        if (options->answer == SSJOIN_ANSWER_TOP)
            qsort(matches, own, sizeof *matches, compare_best_first);
        for (size_t i = 0; i < wanted; i++)
            output_matches(base->output, matches[i].limbs, 1, NULL);
        if (options->answer == SSJOIN_ANSWER_UNMATCHED && own == 0)
            output_row(base->output, query, 0, 0);
        matches += own;
        count -= own;
    }
}

void verify_shortlist(const struct lookup *lookup, const struct answer *base,
                      const struct shortlist *list, ssjoin_summary *summary)
{
    const struct question *question = base->question;
    struct meter *meter = &lookup->worker->device->meter;
    struct verified *results = malloc((list->count + 1) * sizeof *results);
    struct verification v = {question,    base->source,         lookup->vocabulary,
                             list->pairs, base->output->format, results};
    u64 step = step_for(list->count, verified_bytes(question, base->source, list));
    meter_enter(meter, PHASE_VERIFY);
    if (!results)
        error_no_memory(lookup->work.error);
    else if (work_run(&lookup->work,
                      (struct work_loop){list->count, step, verify_some, &v, NULL, 0})) {
        size_t count = 0;
        for (size_t i = 0; i < list->count; i++)
            if (results[i].format.limbs)
                results[count++] = results[i];
        meter_enter(meter, PHASE_ANSWER);
        write_answer(base, results, count);
        bool skips = question->options.answer != SSJOIN_ANSWER_PAIRS &&
                     (may_skip(question) || question->no_threshold);
        summary->pairs = skips ? SSJOIN_UNCOUNTED : count;
        output_finish(base->output, summary);
        monitor_advance(base->monitor, phase_names[PHASE_ANSWER], 1);
    }
    free(results);
}
