/* ssjoin-check: sums up a self-join's output, and looks in it for the planted pairs. */
#include "planted.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: ssjoin-check [[--corpus FILE] [--seed N] LINES THRESHOLD] < PAIRS\n"
    "Prints, as JSON: the number of pairs, the sum of left * right, a digest of the lines that is\n"
    "the same in any order, and whether they are sorted. Given the arguments of ssjoin-generate,\n"
    "it also scores each planted pair, and exits with 3 if one is missing or wrong.\n";

enum {
    EXIT_WRONG_ANSWER = 3,
    LARGEST_DENOMINATOR = 1000000000,
};

typedef struct totals {
    uint64_t pairs;
    uint64_t checksum;
    uint64_t digest;
    bool sorted;
    uint64_t last_left;
    uint64_t last_right;
    planted_pairs *planted; /* or NULL */
} totals;

static uint64_t hash_line(span line)
{
    uint64_t hash = line.length;
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= line.length; at += sizeof word) {
        memcpy(&word, line.bytes + at, sizeof word);
        hash = mix(hash ^ word);
    }
    for (; at < line.length; at++)
        word = word << 8 | (unsigned char)line.bytes[at];
    return mix(hash + word);
}

static void add_pair(void *user, const pair *found)
{
    totals *sum = user;
    sum->pairs++;
    sum->checksum += found->left * found->right;
    sum->digest += hash_line(found->line);
    if (found->left < sum->last_left ||
        (found->left == sum->last_left && found->right <= sum->last_right))
        sum->sorted = false;
    sum->last_left = found->left;
    sum->last_right = found->right;
    if (sum->planted)
        planted_tick(sum->planted, found);
}

static fraction parse_threshold(const char *text)
{
    uint64_t numerator = *text == '1';
    uint64_t denominator = 1;
    const char *at = text + (*text == '0' || *text == '1');
    if (*at == '.') {
        for (at++; *at >= '0' && *at <= '9' && denominator < LARGEST_DENOMINATOR; at++) {
            numerator = 10 * numerator + (uint64_t)(*at - '0');
            denominator *= 10;
        }
    }
    if (*at || numerator == 0 || numerator > denominator)
        die("THRESHOLD must be above 0 and at most 1, in up to nine decimals, not '%s'", text);
    return (fraction){(uint32_t)numerator, (uint32_t)denominator};
}

static planted_pairs *parse_arguments(int argc, char **argv)
{
    static const struct option options[] = {RECIPE_OPTIONS, {0}};
    recipe text = DEFAULT_RECIPE;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (!recipe_take_option(&text, option))
            die_with_usage(usage);
    if (optind != argc - 2)
        die_with_usage(usage);
    recipe_take_lines(&text, argv[optind]);
    return planted_new(text, parse_threshold(argv[optind + 1]));
}

int main(int argc, char **argv)
{
    totals sum = {.sorted = true, .planted = argc > 1 ? parse_arguments(argc, argv) : NULL};
    read_pairs(add_pair, &sum);

    printf("{\"pairs\": %" PRIu64 ", \"checksum\": %" PRIu64 ", \"digest\": %" PRIu64
           ", \"sorted\": %s",
           sum.pairs, sum.checksum, sum.digest, sum.sorted ? "true" : "false");
    planted_tally tally = {0};
    if (sum.planted) {
        tally = planted_finish(sum.planted);
        printf(", \"planted\": %" PRIu64 ", \"expected\": %" PRIu64 ", \"missing\": %" PRIu64
               ", \"wrong\": %" PRIu64,
               tally.planted, tally.expected, tally.missing, tally.wrong);
    }
    puts("}");
    return tally.missing || tally.wrong ? EXIT_WRONG_ANSWER : 0;
}
