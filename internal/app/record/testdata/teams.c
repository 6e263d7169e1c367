// Two threads wait for each other in the way that the argument names. Without one, they use every construct once.
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void be_late(void) { usleep(omp_get_thread_num() == 1 ? 30000 : 0); }

__attribute__((noinline)) static void in_barrier(void) {
#pragma omp parallel num_threads(2) // barrier
    {
        be_late();
#pragma omp barrier
        usleep(100);
    }
}

__attribute__((noinline)) static void in_join(void) {
#pragma omp parallel num_threads(2) // join
    be_late();
}

__attribute__((noinline)) static void in_lock(void) {
#pragma omp parallel num_threads(2) // lock
#pragma omp critical
    usleep(30000);
}

__attribute__((noinline)) static void compute(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;) {
    }
}

__attribute__((noinline)) static void in_nested_lock(void) {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    omp_set_nest_lock(&lock);
    omp_set_nest_lock(&lock);
    compute();
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
    omp_destroy_nest_lock(&lock);
}

static long fibonacci(int n) {
    long a = 0;
    long b = 0;
    if (n < 2) {
        return n;
    }
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) if (n > 5)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static long constructs(void) {
    long sum = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel for schedule(dynamic) reduction(+ : sum) num_threads(2)
    for (int i = 0; i < 100; i++) {
        sum += i;
    }
#pragma omp parallel reduction(task, + : sum) num_threads(2)
    {
#pragma omp task in_reduction(+ : sum)
        sum += 1000;
    }
#pragma omp parallel num_threads(2)
    {
        long copied = 0;
#pragma omp single copyprivate(copied)
        copied = fibonacci(10);
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < 4; i++) {
#pragma omp ordered
            sum = 2 * sum + i + copied;
        }
#pragma omp single
#pragma omp taskloop shared(sum, lock) num_tasks(4)
        for (int i = 0; i < 8; i++) {
            omp_set_lock(&lock);
            sum += i;
            omp_unset_lock(&lock);
        }
#pragma omp parallel num_threads(2)
#pragma omp master
#pragma omp atomic
        sum += 5;
    }
    omp_destroy_lock(&lock);
    return sum;
}

int main(int argc, char **argv) {
    if (argc == 1) {
        omp_set_max_active_levels(2);
        printf("%ld\n", constructs());
        return 0;
    }
    for (int i = 0; i < 6; i++) {
        if (strcmp(argv[1], "barrier") == 0) {
            in_barrier();
        } else if (strcmp(argv[1], "join") == 0) {
            in_join();
        } else if (strcmp(argv[1], "nested") == 0) {
            in_nested_lock();
        } else {
            in_lock();
        }
    }
    return 0;
}
