/* Giving each point to its nearest centre, for the solvers and the search. */
#include "arithmetic.h"

/* One pass of Lloyd's method. Gives each point's nearest centre (the first of equals), and adds
 * to each centre's row of d + 1 totals its points' coordinates and their number. */
static double assign_points(const Points *p, const double *centres, size_t k, int64_t *labels,
                            double *totals)
{
    double sums[LANES] = {0};
    for (size_t first = 0; first < p->n; first += LANES) {
        const double *block = p->blocks + first * p->d;
        double least[LANES], next[LANES];
        int64_t owner[LANES] = {0};
        distances(block, centres, p->d, least);
        for (size_t j = 1; j < k; j++) {
            distances(block, centres + j * p->d, p->d, next);
            for (int l = 0; l < LANES; l++) {
                /* Arithmetic, because a branch here is mispredicted half of the time. */
                owner[l] += ((int64_t)j - owner[l]) & -(int64_t)(next[l] < least[l]);
                least[l] = next[l] < least[l] ? next[l] : least[l];
            }
        }
        for (size_t l = 0; l < LANES && first + l < p->n; l++) {
            double *row = totals + (size_t)owner[l] * (p->d + 1);
            for (size_t c = 0; c < p->d; c++)
                row[c] += block[c * LANES + l];
            row[p->d] += 1;
            labels[first + l] = owner[l];
            sums[l] += term(p, least[l]);
        }
    }
    return add_lanes(sums);
}
