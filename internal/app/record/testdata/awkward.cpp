// Threads do all at once what deadlocks or crashes a sampler that takes a lock or trusts a descriptor.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

std::atomic<int> faults;

bool is_busy() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec == 0 && used.tv_nsec < 400000000;
}

void throw_from(int depth) {
    if (depth == 0) {
        throw std::runtime_error("deep");
    }
    throw_from(depth - 1);
    faults++;
}

void throws() {
    while (is_busy()) {
        try {
            throw_from(200);
        } catch (const std::runtime_error &) {
            continue;
        }
    }
}

void loads() {
    while (is_busy()) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
        faults += library == nullptr || dlclose(library) != 0 ? 1 : 0;
    }
}

void keeps_errno() {
    while (is_busy()) {
        errno = EDOM;
        for (volatile int i = 0; i < 10000; i = i + 1) {
        }
        faults += errno != EDOM ? 1 : 0;
    }
}

void on_own_stack() {
    static char stack[1 << 18];
    ucontext_t outer;
    ucontext_t inner;
    getcontext(&inner);
    inner.uc_stack = {stack, 0, sizeof stack};
    inner.uc_link = &outer;
    makecontext(&inner, keeps_errno, 0);
    swapcontext(&outer, &inner);
}

void forks() {
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            std::fflush(nullptr);
            std::exit(7);
        }
        int status = 0;
        waitpid(child, &status, 0);
        faults += WEXITSTATUS(status) != 7 ? 1 : 0;
        std::thread([] {}).join();
    }
    faults += std::system("true") != 0 ? 1 : 0;
}

// The file takes the numbers of all descriptors, and must stay as it is.
void takes_all_descriptors() {
    FILE *own = std::tmpfile();
    faults += write(fileno(own), "0123456789012345678901234567890123456789", 40) != 40 ? 1 : 0;
    lseek(fileno(own), 0, SEEK_SET);
    for (int number = fileno(own) + 1; number < 600; number++) {
        dup2(fileno(own), number);
    }
    keeps_errno();
    faults += lseek(fileno(own), 0, SEEK_CUR) != 0 || lseek(fileno(own), 0, SEEK_END) != 40 ? 1 : 0;
}

} // namespace

int main() {
    forks();
    std::vector<std::thread> threads;
    for (auto *run : {throws, loads, on_own_stack}) {
        threads.emplace_back(run);
    }
    for (auto &thread : threads) {
        thread.join();
    }
    takes_all_descriptors();
    std::printf("%d faults\n", faults.load());
    return 0;
}
