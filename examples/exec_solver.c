/* A solver for `exec:`: the best of a random batch, then a (1+1) evolution strategy.
 *
 *     cc -O2 exec_solver.c -o exec_solver
 *     coco-clustering run exec:./exec_solver
 */
#include <stdio.h>
#include <stdlib.h>

#define BATCH 10

static double uniform(void) { return rand() / (RAND_MAX + 1.0); }

/* The input ends when the trial does, so that is the moment to leave. */
static double receive(void)
{
    double value;
    if (scanf("%lf", &value) != 1)
        exit(0);
    return value;
}

static double *receive_vector(int n)
{
    double *x = malloc(n * sizeof *x);
    if (!x || scanf("%*s") == EOF) /* skips the line's first word */
        exit(1);
    for (int i = 0; i < n; i++)
        x[i] = receive();
    return x;
}

static void send_vector(const double *x, int n)
{
    for (int i = 0; i < n; i++)
        printf(" %.17g", x[i]);
    printf("\n");
    fflush(stdout);
}

int main(void)
{
    int n, k;
    long long budget;
    unsigned seed;
    if (scanf(" problem %d %d %lld %u", &n, &k, &budget, &seed) != 4)
        return 1;
    srand(seed);
    double *lower = receive_vector(n), *upper = receive_vector(n), *x = receive_vector(n);
    double *y = malloc(BATCH * n * sizeof *y);
    if (!y)
        return 1;

    printf("eval");
    send_vector(x, n);
    double best = receive();

    printf("batch %d\n", BATCH);
    for (int row = 0; row < BATCH; row++) {
        for (int i = 0; i < n; i++)
            y[row * n + i] = lower[i] + (upper[i] - lower[i]) * uniform();
        send_vector(y + row * n, n);
    }
    for (int row = 0; row < BATCH; row++) {
        double f = receive();
        if (f < best) {
            best = f;
            for (int i = 0; i < n; i++)
                x[i] = y[row * n + i];
        }
    }

    for (double step = 0.2; step > 1e-9;) {
        for (int i = 0; i < n; i++)
            y[i] = x[i] + step * (upper[i] - lower[i]) * (uniform() - uniform());
        printf("eval");
        send_vector(y, n);
        double f = receive();
        step *= f < best ? 1.5 : 0.9; /* steady when one step in five succeeds */
        if (f < best) {
            best = f;
            for (int i = 0; i < n; i++)
                x[i] = y[i];
        }
    }
    printf("done\n");
    return 0;
}
