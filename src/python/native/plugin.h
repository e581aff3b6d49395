/* The command's plugin, which calls ssjoin_cl._paths.command and imports that on first use. */
#ifndef SSJOIN_PYTHON_PLUGIN_H
#define SSJOIN_PYTHON_PLUGIN_H

#include "io/plugin.h"

/* For threads that do not hold the GIL. */
extern const struct file_plugin python_plugin;

#endif
