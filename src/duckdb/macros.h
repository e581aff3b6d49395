/* The macros that users call, whose named parameters are the options. */
#ifndef SSJOIN_DUCKDB_MACROS_H
#define SSJOIN_DUCKDB_MACROS_H

#include "base/text.h"
#include "duckdb/api.h"

/* The statements that create them. */
void write_macros(struct text *sql);

/* (left table, right table, struct of parameters): the list of call.h. */
bool sql_call(struct scalar_call *scalar);

#endif
