/* The objective, operation for operation as in definition.py.
 *
 * It is also part of the users' coco.c, which COCO's makefiles compile as C89 or as C++. So each
 * declaration stands at the top of its block, and none in a `for`.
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
    int exponent; /* 2 for the sum of squared distances, 1 for the sum of distances */
} Points;

typedef double (*Sum)(const Points *, const double *centres, size_t k);

/* The number of doubles in the blocks, with the padding. */
static inline size_t blocks_length(const Points *p)
{
    return (p->n + LANES - 1) / LANES * LANES * p->d;
}

/* Fills the blocks, which must hold zeros, from a table with a row for each point. */
static inline void fill_blocks(Points *p, const double *rows)
{
    size_t i, c;
    for (i = 0; i < p->n; i++)
        for (c = 0; c < p->d; c++)
            p->blocks[(i / LANES * p->d + c) * LANES + i % LANES] = rows[i * p->d + c];
}

/* 0 for finite coordinates; else what f is there: infinity if any is infinite, or NaN. */
static double non_finite(const double *x, size_t length)
{
    double result = 0;
    size_t i;
    for (i = 0; i < length; i++)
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

/* What a point adds to f, given its squared distance from the nearest centre. */
static inline double term(const Points *p, double square)
{
    return p->exponent == 1 ? sqrt(square) : square;
}

/* Squared distances from the points of a block to one centre. */
static inline void distances(const double *block, const double *centre, size_t d,
                             double out[LANES])
{
    size_t c, l;
    for (l = 0; l < LANES; l++)
        out[l] = 0;
    for (c = 0; c < d; c++)
        for (l = 0; l < LANES; l++) {
            double difference = block[c * LANES + l] - centre[c];
            out[l] += difference * difference;
        }
}

static double sum_portable(const Points *p, const double *centres, size_t k)
{
    double sums[LANES] = {0};
    size_t first, j, l;
    for (first = 0; first < p->n; first += LANES) {
        const double *block = p->blocks + first * p->d;
        double least[LANES], next[LANES];
        distances(block, centres, p->d, least);
        for (j = 1; j < k; j++) {
            distances(block, centres + j * p->d, p->d, next);
            for (l = 0; l < LANES; l++)
                least[l] = next[l] < least[l] ? next[l] : least[l];
        }
        for (l = 0; l < LANES && first + l < p->n; l++)
            sums[l] += term(p, least[l]);
    }
    return add_lanes(sums);
}

/* The vector path is written once, in the vector types of GCC and Clang. */
#if defined(__MINGW32__) && !defined(__OPTIMIZE__)
/* Without optimisation, GCC for Windows crashes on vectors that it has to keep on the stack. */
#define VECTOR_PATH "none"
#elif defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define VECTOR_PATH "AVX2"
#define WIDTH 4
#define TARGET __attribute__((target("avx2")))
#define HAS_TARGET __builtin_cpu_supports("avx2")
#define LEAST _mm256_min_pd
#define ROOT _mm256_sqrt_pd
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#define VECTOR_PATH "NEON"
#define WIDTH 2
#define TARGET
#define HAS_TARGET 1
#define LEAST vminq_f64
#define ROOT vsqrtq_f64
#else
#define VECTOR_PATH "none"
#endif

#ifdef WIDTH
#define PARTS (LANES / WIDTH) /* vectors across a block */
#define INLINE TARGET __attribute__((always_inline)) static inline
typedef double Vector __attribute__((vector_size(8 * WIDTH), aligned(8), may_alias));
typedef int64_t Mask __attribute__((vector_size(8 * WIDTH)));

/* Squared distances from the points in one part of a block to one centre. */
INLINE Vector part_distances(const Vector *part, const double *centre, size_t d)
{
    Vector difference = part[0] - centre[0], sum = difference * difference;
    size_t c;
    for (c = 1; c < d; c++) {
        difference = part[c * PARTS] - centre[c];
        sum += difference * difference;
    }
    return sum;
}

INLINE Vector part_terms(const Points *p, Vector squares)
{
    return p->exponent == 1 ? (Vector)ROOT(squares) : squares;
}

INLINE double sum_vector_in(const Points *p, const double *centres, size_t k, size_t d)
{
    static const double lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    Vector sums[PARTS] = {{0}}, least[PARTS] = {{0}};
    double totals[LANES];
    size_t first, j;
    int v;
    for (first = 0; first < p->n; first += LANES) {
        const Vector *block = (const Vector *)(p->blocks + first * d);
        /* A block's terms are added one turn late. Their roots are slow, and the processor can
         * then take them while it works on the next block. */
        for (v = 0; v < PARTS; v++) {
            Vector to_first = part_distances(block + v, centres, d);
            sums[v] += part_terms(p, least[v]);
            least[v] = to_first;
        }
        for (j = 1; j < k; j++)
            for (v = 0; v < PARTS; v++)
                least[v] = LEAST(least[v], part_distances(block + v, centres + j * d, d));
    }
    for (v = 0; v < PARTS; v++) { /* the last block, whose padding adds nothing */
        Mask is_point = (Mask)(((const Vector *)lanes)[v] < (double)(p->n + LANES - first));
        ((Vector *)totals)[v] = sums[v] + part_terms(p, (Vector)((Mask)least[v] & is_point));
    }
    return add_lanes(totals);
}

TARGET static double sum_vector(const Points *p, const double *centres, size_t k)
{
    /* With a constant d, the compiler keeps a block in registers across the centres. */
    switch (p->d) {
    case 2: return sum_vector_in(p, centres, k, 2);
    case 3: return sum_vector_in(p, centres, k, 3);
    case 4: return sum_vector_in(p, centres, k, 4);
    default: return sum_vector_in(p, centres, k, p->d);
    }
}
#endif

static Sum fastest_sum(void)
{
#ifdef WIDTH
    if (HAS_TARGET)
        return sum_vector;
#endif
    return sum_portable;
}
