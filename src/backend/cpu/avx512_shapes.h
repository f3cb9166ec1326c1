/* Apart from avx512.c, so that the tests can run these shapes on any processor.
 * Of 32 registers, 24 hold sums, 4 hold b and 1 holds a. */
#define LANES 16
#define TILE_ROWS 6
#define TILE_VECTORS 4
/* A single row would wait for its four sums. Four rows skip fewer terms, so need more zeros. */
#define SPARSE_ROWS 4
#define SPARSE_VECTORS 4
#define SPARSE_PERCENT 56
