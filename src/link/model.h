/* What a link learns of each column from a sample of candidates, with no labels, and what a
 * comparison then says of a pair. docs/linking.md has the reasoning. */
#ifndef SSJOIN_LINK_MODEL_H
#define SSJOIN_LINK_MODEL_H

#include "link/compare.h"
#include "link/words.h"

#define CERTAIN 1000000U   /* a probability is a whole number up to this, so that a cut is exact */
#define EVIDENCE_STEPS 64. /* in a bit */
#define KINSHIP_STEPS 16.  /* likewise */
#define MARKED_COLUMNS 16U
#define SHARE_STEPS 255. /* in a whole */

/* A record's candidate. */
struct link_edge {
    u32 record; /* NONE if there is none, here and in the rest of the list */
    float similarity;
    u32 probability : 20;
    u32 is_barred : 1;     /* by a requirement or a label */
    u32 other_numbers : 1; /* whether each has a number that the other lacks */
    u32 same_words : 1;    /* whether neither lacks any */
    u32 other_bits : 8;    /* log2 of the rarity of the words that each lacks, in KINSHIP_STEPS */
    int16_t evidence;      /* the columns' sum, less the bits that it takes to pick one record */
    u16 present;           /* a bit for each of the first MARKED_COLUMNS that both have */
    u16 differing;         /* and for those of them that do not agree */
    u8 containment;        /* the larger share of one record that the other has */
    u8 shared_digits;
    u8 other_words;   /* the share of words that each lacks of the other's */
    u8 other_letters; /* the share of letters that differ */
    u8 disagreement;  /* the share of the columns, by rarity, that clearly differ */
    u8 kinship;       /* -log2 of the chance that they are one thing, and not two related ones */
};

struct column_model {
    double reliability; /* its weight in the similarity */
    double miss;        /* how often it clearly differs in a match */
    double kin_miss;    /* and between relatives */
    double rarity;      /* of a typical agreement */
    double share;       /* of the bits that all columns give related pairs */
};

struct link_model {
    u32 column_count;
    double choice_bits;  /* log2 of the right originals */
    double related;      /* the share of records that agree with another beyond chance */
    bool has_one_column; /* the others say little beside it */
    double kin;          /* the share of such pairs that are only relatives */
    struct column_model columns[MAX_COLUMNS];
};

/* Rows of `width` comparisons. Each of the last `labelled` rows has one, of a labelled pair. */
struct link_sample {
    u32 rows;
    u32 width;
    u32 labelled;
    const ssjoin_label *labels;
    size_t size; /* of a comparison */
    u8 *comparisons;
    u8 *counts;
};

static inline struct comparison *sampled(const struct link_sample *sample, u32 row, u32 place)
{
    size_t number = (size_t)row * sample->width + place;
    return (struct comparison *)(void *)(sample->comparisons + number * sample->size);
}

void learn_model(const struct link_records *records, const struct link_sample *sample,
                 struct link_model *model);

/* From 0 to 1: the columns' cosines, weighed by their reliability. */
float similarity_of(const struct link_model *model, const struct comparison *comparison);

/* log2 of how many times as far a rival is, which needs no scale: 0.5 is a good similarity among
 * strangers, and 0.9 a poor one among the seasons of a league. */
static inline double lead_over(double similarity, double rival)
{
    const double nearest = 0.03; /* that a distance counts as */
    return log_2((1 + nearest - rival) / (1 + nearest - similarity));
}

/* The sum of the `share` of the columns that either record lacks. */
double absent_share(const struct link_model *model, const struct link_edge *edge);

/* In bits; 0 if a value is missing. */
double column_evidence(const struct column_model *model, const struct column_comparison *column);

/* Fills in the edge's figures. `lacking` is NULL if the two are too unlike to need their words
 * compared. */
void describe_edge(const struct link_model *model, const struct comparison *comparison,
                   const struct lacking_words lacking[2], struct link_edge *edge);

#endif
