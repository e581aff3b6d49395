#include "cli.h"
#include "platform/console.h"

#include <stddef.h>

int main(int argc, char **argv)
{
    process_take_arguments(&argc, &argv);
    return cli_main(argc, argv, NULL);
}
