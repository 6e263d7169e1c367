// A program without MPI or OpenMP. It spends some CPU time in one line, writes a file, and exits with its argument.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile double sink;
static jmp_buf back;

__attribute__((always_inline, no_instrument_function)) static inline void spin(void) {
    for (int i = 0; i < 100000; i++) sink = sink * 0.5 + i; // hot
}

__attribute__((noinline)) static void compute(void) {
    while (clock() < CLOCKS_PER_SEC / 4) {
        spin();
    }
}

__attribute__((noinline)) static void jump(void) { longjmp(back, 1); }

__attribute__((noinline)) static void save(void) {
    static char data[8 << 20];
    FILE *file = tmpfile();
    if (setjmp(back) == 0) {
        jump();
    }
    if (file == NULL || write(fileno(file), data, sizeof data) < 0) { // save
        abort();
    }
}

int main(int argc, char **argv) {
    compute();
    save();
    save();
    puts("done");
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
