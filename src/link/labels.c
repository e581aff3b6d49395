#include "link/labels.h"

#include <inttypes.h>

#include "base/sort.h"
#include "link/weigh.h"

/* How firmly the correction is held at none, as precisions: two bits of offset and a third of the
 * slope are each one standard deviation. */
#define OFFSET_PRIOR 0.25
#define SLOPE_PRIOR 9.
#define LEAST_SLOPE 0.2
#define FAIR_SHARE 0.25 /* of labels, which each kind has in a sample of doubtful pairs */

static ssjoin_label in_order(const struct source *source, ssjoin_label label)
{
    return source->two_inputs || label.left < label.right
               ? label
               : (ssjoin_label){label.right, label.left, label.is_match};
}

static bool check_label(const struct source *source, const ssjoin_label *label, size_t number,
                        ssjoin_error *error)
{
    if (label->left >= source->inputs[0].count ||
        label->right >= source->inputs[source->two_inputs].count)
        return error_misuse(error, "label %zu names a record that the input lacks", number + 1);
    return source->two_inputs || label->left != label->right ||
           error_misuse(error, "label %zu pairs a record with itself", number + 1);
}

bool sort_labels(const struct link_task *task, ssjoin_options *options)
{
    const ssjoin_label *given = options->labels;
    size_t count = options->label_count;
    if (count >= NONE)
        return error_misuse(&task->monitor->error, "there are too many labels");
    struct keyed *items = link_array(task, 2 * (u64)count, sizeof *items);
    ssjoin_label *labels = link_array(task, count, sizeof *labels);
    if (!labels)
        return false;
    struct keyed *sorted = items;
    for (u32 i = 0; i < count; i++) {
        if (!check_label(task->source, &given[i], i, &task->monitor->error))
            return false;
        items[i] = (struct keyed){(u32)in_order(task->source, given[i]).right, i};
    }
    sorted = sort_keyed(NULL, sorted, items + count, count, 0, 32);
    for (u32 i = 0; i < count; i++)
        sorted[i].key = (u32)in_order(task->source, given[sorted[i].value]).left;
    sorted = sort_keyed(NULL, sorted, sorted == items ? items + count : items, count, 0, 32);
    size_t kept = 0;
    for (u32 i = 0; i < count; i++) {
        ssjoin_label label = in_order(task->source, given[sorted[i].value]);
        kept -=
            kept && labels[kept - 1].left == label.left && labels[kept - 1].right == label.right;
        labels[kept++] = label;
    }
    options->labels = labels;
    options->label_count = kept;
    return true;
}

/* The edge of a label's originals, from its left record or else from its right. NULL if none. */
static struct link_edge *labelled_edge(const struct link_graph *graph, size_t number, u32 from)
{
    const struct link_records *records = &graph->records;
    const ssjoin_label *label = &records->task->options->labels[number];
    u32 x = records->originals[label_record(records, label, from)];
    u32 y = records->originals[label_record(records, label, !from)];
    return x < records->left ? find_edge(graph, x, y) : NULL;
}

/* The edge whose probability a label puts to the test, or NULL. That of a lesser partner holds only
 * if the likelier ones are wrong. */
static const struct link_edge *telling_edge(const struct link_graph *graph, size_t number)
{
    const struct link_edge *edge = labelled_edge(graph, number, 0);
    edge = edge ? edge : labelled_edge(graph, number, 1);
    return edge && !edge->is_barred && (is_self_link(&graph->records) || is_likeliest(graph, edge))
               ? edge
               : NULL;
}

static double bits_of(const struct link_edge *edge)
{
    return log_odds_of((edge->probability + 0.5) / (CERTAIN + 1));
}

/* Many users mark only the wrong links, only known matches, or only mistakes. Such labels are no
 * sample: read as one, a few would overturn every link. From 0 for those, to 1. */
static double trust_in_labels(const struct link_graph *graph)
{
    const ssjoin_options *options = graph->records.task->options;
    u64 count = 0;
    u64 matches = 0;
    u64 foreseen = 0;
    for (size_t i = 0; i < options->label_count; i++) {
        const struct link_edge *edge = telling_edge(graph, i);
        count += edge != NULL;
        matches += edge && options->labels[i].is_match;
        foreseen += edge && (bits_of(edge) > 0) == options->labels[i].is_match;
    }
    u64 fewest = min64(min64(matches, count - matches), foreseen);
    return count ? within((double)fewest / (double)count / FAIR_SHARE, 0, 1) : 0;
}

/* A logistic regression on the model's own log odds. That the user saw mostly doubtful pairs does
 * not bias it, since they were chosen by those odds alone. */
struct correction learn_correction(const struct link_graph *graph)
{
    const ssjoin_options *options = graph->records.task->options;
    struct correction c = {0, 1};
    double trust = trust_in_labels(graph);
    for (u32 round = 0; round < 100; round++) {
        double gradient[2] = {OFFSET_PRIOR * c.offset, SLOPE_PRIOR * (c.slope - 1)};
        double curvature[3] = {OFFSET_PRIOR, 0, SLOPE_PRIOR};
        for (size_t i = 0; i < options->label_count; i++) {
            const struct link_edge *edge = telling_edge(graph, i);
            if (!edge)
                continue;
            double x = within(bits_of(edge), -10, 10);
            double target = trust * options->labels[i].is_match + (1 - trust) * probability_of(x);
            double error = LN_2 * (probability_of(c.offset + c.slope * x) - target);
            double bound = LN_2 * LN_2 / 4; /* of the curvature, so that no step overshoots */
            gradient[0] += error;
            gradient[1] += error * x;
            curvature[0] += bound;
            curvature[1] += bound * x;
            curvature[2] += bound * x * x;
        }
        double determinant = curvature[0] * curvature[2] - curvature[1] * curvature[1];
        c.offset -= (curvature[2] * gradient[0] - curvature[1] * gradient[1]) / determinant;
        c.slope -= (curvature[0] * gradient[1] - curvature[1] * gradient[0]) / determinant;
        c.slope = greater(c.slope, LEAST_SLOPE);
    }
    return c;
}

struct correcting {
    const struct link_graph *graph;
    struct correction correction;
};

static void correct_edges(void *context, struct link_range range)
{
    const struct correcting *c = context;
    const struct link_edge *end = edges_of(c->graph, range.last);
    for (struct link_edge *edge = edges_of(c->graph, range.first); edge < end; edge++)
        edge->probability = in_millionths(
            probability_of(c->correction.offset + c->correction.slope * bits_of(edge)));
}

bool apply_correction(struct link_graph *graph, struct correction correction)
{
    return link_for(graph->records.task, (struct link_loop){graph->records.left, 2048, 0},
                    correct_edges, &(struct correcting){graph, correction});
}

void bar_labelled(struct link_graph *graph)
{
    for (size_t i = 0; i < graph->records.task->options->label_count; i++) {
        for (u32 from = 0; from < 2; from++) {
            struct link_edge *edge = labelled_edge(graph, i, from);
            if (edge)
                edge->is_barred = true;
        }
    }
}
