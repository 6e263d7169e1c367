// Built with -DPLUGIN, this is a library whose constructor runs a region while the loader holds its
// lock. Without, it is a program that loads the library which its argument names.
#include <dlfcn.h>
#include <stdio.h>

#ifdef PLUGIN
__attribute__((constructor)) static void count_threads(void) {
    int threads = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        threads++;
#pragma omp barrier
#pragma omp task
        (void)fflush(stdout);
    }
    printf("%d threads\n", threads);
}
#else
int main(int argc, char **argv) { return argc != 2 || dlopen(argv[1], RTLD_NOW) == NULL; }
#endif
