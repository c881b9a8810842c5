/* Prints the bits of f in seeded cases, by the vector path, the portable one and the assignment. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assignment.h"

static uint64_t state = 1;

static double uniform(void)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) / 0x1p53;
}

int main(void)
{
    Sum volatile fastest = fastest_sum(); /* so that it stays a function of its own */
    if (fastest == sum_portable)
        return fputs("There is no vector path here.\n", stderr), 1;
    for (size_t n = 1; n <= 150; n++)
        for (size_t d = 1; d <= 6; d++)
            for (size_t k = 1; k <= 60; k += 1 + k / 10) {
                double scale = ldexp(1, (int)(uniform() * 80) - 40), x[360], totals[420] = {0};
                Points p = {n, d, calloc((n + LANES) * d, sizeof(double)), 2};
                int64_t labels[150];
                for (size_t i = 0; i < n * d; i++)
                    p.blocks[(i / d / LANES * d + i % d) * LANES + i / d % LANES] = scale * uniform();
                for (size_t i = 0; i < k * d; i++)
                    x[i] = uniform() < 0.01 ? 1e200 : scale * uniform();
                for (p.exponent = 1; p.exponent <= 2; p.exponent++)
                    printf("%a %a %a %a\n", fastest(&p, x, k), sum_portable(&p, x, k),
                           assign_points(&p, x, k, labels, totals), non_finite(x, k * d));
                free(p.blocks);
            }
    return 0;
}
