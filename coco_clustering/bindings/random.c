/* ---- Random numbers ----
 *
 * A lagged Fibonacci generator: u[n] = (u[n - 607] + u[n - 273]) mod 1. The lags, the seeding and
 * the starting place are COCO's, so that an experiment draws the same numbers as it did there.
 */
#define FAR_LAG 607
#define NEAR_LAG 273

struct coco_random_state_s {
    double ring[FAR_LAG]; /* the next FAR_LAG numbers; u[n] is at n mod FAR_LAG */
    size_t place;
};

double coco_random_uniform(coco_random_state_t *state)
{
    size_t here = state->place;
    size_t other = here < NEAR_LAG ? here + (FAR_LAG - NEAR_LAG) : here - NEAR_LAG;
    double drawn = state->ring[here], sum = drawn + state->ring[other];
    state->ring[here] = sum < 1 ? sum : sum - 1;
    state->place = here + 1 < FAR_LAG ? here + 1 : 0;
    return drawn;
}

coco_random_state_t *coco_random_new(uint32_t seed)
{
    coco_random_state_t *state = (coco_random_state_t *)coco_allocate_memory(sizeof *state);
    uint32_t word = seed, n;
    for (n = 1; n <= FAR_LAG; n++) { /* the words with which the Mersenne Twister starts */
        state->ring[n - 1] = word / 4294967295.0;
        word = (word ^ word >> 30) * 1812433253u + n;
    }
    state->place = 0;
    while (state->place < 12)
        coco_random_uniform(state);
    return state;
}

/* By the method of Box and Muller. */
double coco_random_normal(coco_random_state_t *state)
{
    double radius = sqrt(-2 * log(coco_random_uniform(state)));
    return radius * cos(coco_two_pi * coco_random_uniform(state));
}

void coco_random_free(coco_random_state_t *state)
{
    free(state);
}

void coco_reset_seeds(void) {}
