#include <stddef.h>

#include "tropism/cli.h"

int main(int argc, char **argv)
{
    return trop_main(argc, argv, NULL);
}
