/* A CUDA module as another version of the library might have left it. */
#include "backend/cuda/driver.h"

TROP_API trop_driver_stamp_function trop_cuda_driver_stamp;
TROP_API trop_driver_open_function trop_cuda_driver_open;

const char *trop_cuda_driver_stamp(void)
{
    return TROP_DRIVER_STAMP " another_op";
}

trop_status trop_cuda_driver_open(int ordinal, trop_driver **out,
                                  char failure[TROP_DRIVER_MESSAGE_BYTES])
{
    (void)ordinal;
    *out = NULL;
    failure[0] = '\0';
    return TROP_FAILED;
}
