#ifndef SSJOIN_TOOLS_DESCRIBE_PYTHON_H
#define SSJOIN_TOOLS_DESCRIBE_PYTHON_H

/* To standard output. */
void describe_python(void);

#endif
