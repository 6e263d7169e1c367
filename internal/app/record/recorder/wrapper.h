// The macros from which the tables of wrappers are made. A parameter is written once, as (type, name).
#pragma once

#include "next.h"

#define UNPACK(...) __VA_ARGS__
#define CONCAT_(a, b) a##b
#define CONCAT(a, b) CONCAT_(a, b)
#define TEXT_(name) #name
#define TEXT(name) TEXT_(name)

#define COUNT_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, count, ...) count
#define COUNT(...) COUNT_(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define EACH_1(f, p) f p
#define EACH_2(f, p, ...) f p, EACH_1(f, __VA_ARGS__)
#define EACH_3(f, p, ...) f p, EACH_2(f, __VA_ARGS__)
#define EACH_4(f, p, ...) f p, EACH_3(f, __VA_ARGS__)
#define EACH_5(f, p, ...) f p, EACH_4(f, __VA_ARGS__)
#define EACH_6(f, p, ...) f p, EACH_5(f, __VA_ARGS__)
#define EACH_7(f, p, ...) f p, EACH_6(f, __VA_ARGS__)
#define EACH_8(f, p, ...) f p, EACH_7(f, __VA_ARGS__)
#define EACH_9(f, p, ...) f p, EACH_8(f, __VA_ARGS__)
#define EACH_10(f, p, ...) f p, EACH_9(f, __VA_ARGS__)
#define EACH_11(f, p, ...) f p, EACH_10(f, __VA_ARGS__)
#define EACH_12(f, p, ...) f p, EACH_11(f, __VA_ARGS__)
#define EACH_13(f, p, ...) f p, EACH_12(f, __VA_ARGS__)
#define EACH(f, ...) CONCAT(EACH_, COUNT(__VA_ARGS__))(f, __VA_ARGS__)

#define AS_PARAMETER(type, name) type name
#define AS_ARGUMENT(type, name) name
#define PARAMETERS(list) (EACH(AS_PARAMETER, UNPACK list))
#define ARGUMENTS(list) (EACH(AS_ARGUMENT, UNPACK list))
#define NO_PARAMETERS ((void, ))

// WRAPPER begins the definition of a function that takes the place of symbol. Its name in C differs,
// so no macro or inline version in a header gets in the way.
#define WRAPPER(result, symbol, list)                                                                                            \
    EXPORTED result CONCAT(wrap_, symbol) PARAMETERS(list) __asm__(TEXT(symbol));                                                \
    result CONCAT(wrap_, symbol) PARAMETERS(list)

#define CALLER __builtin_return_address(0)
#define FRAME __builtin_frame_address(0)

// FIND_REAL declares real, the function that a wrapper stands in for.
#define FIND_REAL(type, symbol)                                                                                                  \
    static struct next next = {.name = TEXT(symbol)};                                                                            \
    __typeof__(type) *real = (__typeof__(type) *)next_function(&next, CALLER)
