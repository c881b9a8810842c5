/* Prints how many operations on doubles this processor does in a microsecond with AVX2, in the
 * kernel's mix of one product to two sums, on twelve independent chains held in registers. */
#include <immintrin.h>
#include <stdio.h>
#include <time.h>

#define STEP(sum, difference, product)                                                            \
    sum = _mm256_add_pd(sum, one);                                                                \
    difference = _mm256_sub_pd(difference, one);                                                  \
    product = _mm256_mul_pd(product, one);                                                        \
    __asm__ volatile("" : "+x"(sum), "+x"(difference), "+x"(product));

int main(void)
{
    const long steps = 20000000;
    double best = 0;
    for (int round = 0; round < 10; round++) {
        __m256d one = _mm256_set1_pd(1);
        __asm__ volatile("" : "+x"(one));
        __m256d a = one, b = one, c = one, d = one, e = one, f = one;
        __m256d g = one, h = one, i = one, j = one, k = one, l = one;
        clock_t start = clock();
        for (long step = 0; step < steps; step++) {
            STEP(a, b, c) STEP(d, e, f) STEP(g, h, i) STEP(j, k, l)
        }
        double rate = steps * 12.0 * 4 / ((clock() - start) * 1e6 / CLOCKS_PER_SEC);
        best = rate > best ? rate : best;
    }
    printf("%f\n", best);
    return 0;
}
