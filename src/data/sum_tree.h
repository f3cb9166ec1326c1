/* Numbers, and the sums over them that let one be drawn in proportion to its size. */
#ifndef TROP_DATA_SUM_TREE_H
#define TROP_DATA_SUM_TREE_H

#include <stdint.h>

/* Node i is the sum of nodes 2i and 2i + 1, and leaf j is node leaves + j. */
typedef struct {
    int64_t leaves; /* At least 2. */
    double *nodes;  /* [2 * leaves], zeroed at first. */
} trop_sum_tree;

static inline double trop_sum_tree_total(const trop_sum_tree *tree)
{
    return tree->nodes[1];
}

static inline double trop_sum_tree_get(const trop_sum_tree *tree, int64_t leaf)
{
    return tree->nodes[tree->leaves + leaf];
}

/* Each sum is taken afresh, so no rounding builds up. */
static inline void trop_sum_tree_set(trop_sum_tree *tree, int64_t leaf, double value)
{
    int64_t node = tree->leaves + leaf;
    tree->nodes[node] = value;
    for (node /= 2; node >= 1; node /= 2)
        tree->nodes[node] = tree->nodes[2 * node] + tree->nodes[2 * node + 1];
}

/* The leaf at this point of the total. Never one that is 0, even if the point is past the end. */
static inline int64_t trop_sum_tree_find(const trop_sum_tree *tree, double point)
{
    int64_t node = 1;
    while (node < tree->leaves) {
        node *= 2;
        if (point >= tree->nodes[node] && tree->nodes[node + 1] > 0)
            point -= tree->nodes[node++];
    }
    return node - tree->leaves;
}

#endif
