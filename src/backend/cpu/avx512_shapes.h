/* Apart from avx512.c, so that the tests can run these shapes on any processor.
 * Of 32 registers, 24 hold sums, 4 hold b and 1 holds a. */
#define LANES 16
#define TILE_ROWS 6
#define TILE_VECTORS 4
#define ROW_VECTORS 4
