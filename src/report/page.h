/* The report: one page of HTML that needs nothing else. page.js draws it from one JSON object:
 *
 *     title, summary      lines for people
 *     is_link             scores are probabilities, and there is evidence
 *     is_one_table        a pair has no order
 *     scale, cut          what a score of 1 stands for; the run's cut, from 0 to 1
 *     threshold_option    what goes before a cut to ask for it
 *     bins, wrong         by score, the pairs, and for a link how many are expected to be wrong
 *     id_names            the two columns of saved labels that name the records
 *     columns             [{name, weight: [bits if it agrees, if it differs]}]
 *     pairs               [{ids: [2], score, values: [2][columns], evidence: [columns]}]
 *     clusters            [{size, rows: [{id, values: [columns]}]}]
 *     labels              [{ids: [2], is_match}], which are saved again with the new marks */
#ifndef SSJOIN_REPORT_PAGE_H
#define SSJOIN_REPORT_PAGE_H

#include "base/text.h"

void page_write(struct text *page, const struct text *json);

/* From page.html, by src/tools/embed_page.py: what comes before the data, and after it. */
extern const unsigned char page_head[];
extern const unsigned char page_tail[];

#endif
