// Each thread has a timer on its own CPU clock. One on the wall clock would cut the program's sleeps short.
#pragma once

#include "thread.h"

// sampling_install takes the signal, or turns samples off if the program has a use for it.
void sampling_install(void);
void sampling_start(struct thread *t);
void sampling_stop(struct thread *t);
