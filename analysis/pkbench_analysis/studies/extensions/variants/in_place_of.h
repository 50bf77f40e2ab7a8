// Gives the calls of a library's static function to another, without a copy of the library's file.
// After `#define name IN_PLACE_OF(name_unused, other)`, the first mention of the name, which is its
// definition, becomes name_unused, and each later one becomes other.
#pragma once

#define IN_PLACE_OF(first, later) BY_MENTION(__COUNTER__, first, later)
#define BY_MENTION(count, first, later) BY_COUNT(count, first, later)
#define BY_COUNT(count, first, later) SECOND_OF(MENTION_##count(first), later, )
#define MENTION_0(first) , first
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define SECOND(a, b, ...) b
