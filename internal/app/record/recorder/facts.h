// The facts of a process are lines of a key and a value, in a text file beside its streams.
#pragma once

#include <stdbool.h>

bool facts_create(void);
__attribute__((format(printf, 2, 3))) void facts_put(const char *key, const char *format, ...);

void facts_put_start(void);
void facts_put_end(void);
// facts_put_cores notes the cores that the calling thread may run on.
void facts_put_cores(const char *key);
// facts_put_load notes the time, and the CPU time that the node and this process have used by then.
void facts_put_load(const char *key);
