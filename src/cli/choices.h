/* The words that options take. */
#ifndef CLI_CHOICES_H
#define CLI_CHOICES_H

struct choice {
    const char *name; /* NULL ends a list */
    unsigned value;
};

extern const struct choice measures[];
extern const struct choice required_measures[];
extern const struct choice token_kinds[];
extern const struct choice keepable[];
extern const struct choice folds[];
extern const struct choice formats[]; /* output has all but the first */

/* NULL if none has the value. */
const char *choice_name(const struct choice *choices, unsigned value);

#endif
