/* The sum of squares, operation for operation as in definition.py.
 *
 * Points are stored in blocks of LANES, coordinate by coordinate: coordinate c of point i is
 * blocks[(i / LANES * d + c) * LANES + i % LANES]. The last block is padded.
 */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define LANES 8

typedef struct {
    size_t n, d;
    double *blocks;
} Points;

typedef double (*SumOfSquares)(const Points *, const double *centres, size_t k);

/* 0 for finite coordinates; else what f is there: infinity if any is infinite, or NaN. */
static double non_finite(const double *x, size_t length)
{
    double result = 0;
    for (size_t i = 0; i < length; i++)
        if (!isfinite(x[i])) {
            if (isinf(x[i]))
                return INFINITY;
            result = NAN;
        }
    return result;
}

static double add_lanes(const double s[LANES])
{
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

static inline void distances(const double *block, const double *centre, size_t d,
                             double out[LANES])
{
    for (int l = 0; l < LANES; l++)
        out[l] = 0;
    for (size_t c = 0; c < d; c++)
        for (int l = 0; l < LANES; l++) {
            double difference = block[c * LANES + l] - centre[c];
            out[l] += difference * difference;
        }
}

static double sum_portable(const Points *p, const double *centres, size_t k)
{
    double sums[LANES] = {0};
    for (size_t first = 0; first < p->n; first += LANES) {
        const double *block = p->blocks + first * p->d;
        double least[LANES], next[LANES];
        distances(block, centres, p->d, least);
        for (size_t j = 1; j < k; j++) {
            distances(block, centres + j * p->d, p->d, next);
            for (int l = 0; l < LANES; l++)
                least[l] = next[l] < least[l] ? next[l] : least[l];
        }
        for (size_t l = 0; l < LANES && first + l < p->n; l++)
            sums[l] += least[l];
    }
    return add_lanes(sums);
}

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
            sums[l] += least[l];
        }
    }
    return add_lanes(sums);
}

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define HAS_AVX2_PATH
#define AVX2_INLINE __attribute__((target("avx2"), always_inline)) static inline

/* Squared distances from four points, half a block, to one centre. */
AVX2_INLINE __m256d distances_avx2(const double *half, const double *centre, size_t d)
{
    __m256d difference = _mm256_sub_pd(_mm256_loadu_pd(half), _mm256_set1_pd(centre[0]));
    __m256d sum = _mm256_mul_pd(difference, difference);
    for (size_t c = 1; c < d; c++) {
        difference = _mm256_sub_pd(_mm256_loadu_pd(half + c * LANES), _mm256_set1_pd(centre[c]));
        sum = _mm256_add_pd(sum, _mm256_mul_pd(difference, difference));
    }
    return sum;
}

AVX2_INLINE double sum_avx2_in(const Points *p, const double *centres, size_t k, size_t d)
{
    __m256d low_sum = _mm256_setzero_pd(), high_sum = low_sum;
    for (size_t first = 0; first < p->n; first += LANES) {
        const double *block = p->blocks + first * d;
        __m256d low = distances_avx2(block, centres, d);
        __m256d high = distances_avx2(block + 4, centres, d);
        for (size_t j = 1; j < k; j++) {
            low = _mm256_min_pd(low, distances_avx2(block, centres + j * d, d));
            high = _mm256_min_pd(high, distances_avx2(block + 4, centres + j * d, d));
        }
        if (p->n - first < LANES) { /* the padding adds nothing */
            __m256d left = _mm256_set1_pd((double)(p->n - first));
            low = _mm256_and_pd(low, _mm256_cmp_pd(_mm256_setr_pd(0, 1, 2, 3), left, _CMP_LT_OQ));
            high = _mm256_and_pd(high, _mm256_cmp_pd(_mm256_setr_pd(4, 5, 6, 7), left, _CMP_LT_OQ));
        }
        low_sum = _mm256_add_pd(low_sum, low);
        high_sum = _mm256_add_pd(high_sum, high);
    }
    double sums[LANES];
    _mm256_storeu_pd(sums, low_sum);
    _mm256_storeu_pd(sums + 4, high_sum);
    return add_lanes(sums);
}

__attribute__((target("avx2"))) static double sum_avx2(const Points *p, const double *centres,
                                                       size_t k)
{
    /* With a constant d, the compiler keeps a block in registers across the centres. */
    switch (p->d) {
    case 2: return sum_avx2_in(p, centres, k, 2);
    case 3: return sum_avx2_in(p, centres, k, 3);
    case 4: return sum_avx2_in(p, centres, k, 4);
    default: return sum_avx2_in(p, centres, k, p->d);
    }
}
#endif

static SumOfSquares fastest_sum(void)
{
#ifdef HAS_AVX2_PATH
    if (__builtin_cpu_supports("avx2"))
        return sum_avx2;
#endif
    return sum_portable;
}
