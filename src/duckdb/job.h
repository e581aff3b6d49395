/* A job runs one query on a thread, and keeps its result. Statements know it by a number. */
#ifndef SSJOIN_DUCKDB_JOB_H
#define SSJOIN_DUCKDB_JOB_H

#include "duckdb/api.h"

#define POSITION_FIELDS 2 /* at the end of a result; see ssjoin_query_as_parts */

/* The table function that gives a new job's number. The job is cancelled and freed with its
 * statement, which is how it hears of an interrupt. */
void job_bind(duckdb_bind_info info);
void job_init(duckdb_init_info info);
void job_scan(duckdb_function_info info, duckdb_data_chunk output);

/* (call, job, the tables as for call_bind): the job. */
bool sql_start(struct scalar_call *scalar);

/* (job): whether it has ended, after a short wait. */
bool sql_wait(struct scalar_call *scalar);

/* (job, name): a column of its result, as a list. */
bool sql_integers(struct scalar_call *scalar);
bool sql_doubles(struct scalar_call *scalar);
bool sql_strings(struct scalar_call *scalar);

/* (job, side): the row of each result's record, from 1, or 0 for none. For an answer that is some
 * of the left table's rows, those. */
bool sql_rows(struct scalar_call *scalar);

#endif
