#include "exec/prepare.h"

#include "corpus/build.h"
#include "device/primitives.h"

struct corpus_request request_for(const struct worker *worker, struct records records)
{
    const struct answer *answer = worker->answer;
    return (struct corpus_request){answer->source,
                                   records,
                                   answer->question->tokenization,
                                   .with_members = answer->needs_members,
                                   .rule = &answer->question->rule,
                                   .vocabulary = worker->vocabulary};
}

/* The side with less text is the reference. The other's tokens that it lacks then cost next to
 * nothing, and neither do the records that have too many of them. */
static u32 reference_side(const struct source *source, const struct unit *unit)
{
    const struct records *sides = unit->sides;
    if (sides[0].ids)
        return sides[1].count < sides[0].count;
    return run_length(source, sides[1]) < run_length(source, sides[0]);
}

static void build_sides(struct device *device, const struct unit *unit,
                        struct corpus_request requests[2], struct corpus *const corpora[2])
{
    u32 side = is_cross(unit) ? reference_side(requests[0].source, unit) : 0;
    requests[side].is_reference = is_cross(unit);
    *corpora[side] = corpus_build(device, &requests[side]);
    if (!is_cross(unit))
        return;
    requests[!side].reference = corpora[side];
    *corpora[!side] = corpus_build(device, &requests[!side]);
    dictionary_free(device, &corpora[side]->dictionary);
}

static void build_column(const struct worker *worker, const struct unit *unit, u32 column,
                         const struct corpus_request main[2], struct corpora *corpora)
{
    const struct requirement *requirement = &worker->answer->question->requirements[column];
    struct source source = column_source(worker->answer->source, column);
    struct corpus_request requests[2];
    for (u32 side = 0; side < 2; side++)
        requests[side] = (struct corpus_request){&source,
                                                 unit->sides[side],
                                                 requirement->tokenization,
                                                 .rule = &requirement->rule,
                                                 .keeps_unmatchable = requirement->may_be_missing,
                                                 .trait_values = main[side].traits.values,
                                                 .trait = column};
    build_sides(worker->device, unit, requests,
                (struct corpus *[]){&corpora->columns[0][column], &corpora->columns[1][column]});
}

void prepare_corpora(const struct worker *worker, const struct unit *unit, struct corpora *corpora)
{
    struct device *device = worker->device;
    u32 columns = worker->answer->question->options.requirement_count;
    u32 traits = columns + worker->answer->source->any_keys;
    struct corpus_request requests[2];
    for (u32 side = 0; side < 2; side++) {
        u32 records = unit->sides[side].count;
        requests[side] = request_for(worker, unit->sides[side]);
        requests[side].optional_traits = (u32)worker->answer->question->options.may_be_missing;
        if (traits && records)
            requests[side].traits =
                (struct traits){words_new(device, (u64)traits * records), traits, records};
    }
    for (u32 column = 0; column < columns; column++)
        build_column(worker, unit, column, requests, corpora);
    build_sides(device, unit, requests,
                (struct corpus *[]){&corpora->sides[0], &corpora->sides[1]});
    for (u32 side = 0; side < 2; side++) {
        corpora->sides[side].columns = corpora->columns[side];
        buffer_free(device, &requests[side].traits.values);
    }
}
