#ifndef CLI_CLI_H
#define CLI_CLI_H

struct file_plugin;

/* The whole command, which may end the process without returning. `plugin` may be NULL. */
int cli_main(int argc, char **argv, const struct file_plugin *plugin);

#endif
