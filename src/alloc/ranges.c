#include "alloc/ranges.h"

#define LEAST_BIT 8
#define STEP_BITS 5
// A bin holds sizes within 1/32 of each other, so not all of the first one need fit.
#define CANDIDATES 8

typedef struct {
    unsigned level, step;
} bin;

static bin bin_of(size_t size) {
    const unsigned top = rh_highest_bit(size);
    return (bin){top - LEAST_BIT, (unsigned)(size >> (top - STEP_BITS)) % RH_RANGES_STEPS};
}

void rh_ranges_insert(rh_ranges *ranges, rh_range *range) {
    const bin at = bin_of(range->size);
    rh_range **head = &ranges->bins[at.level][at.step];
    range->free = true;
    range->prev_free = NULL;
    range->next_free = *head;
    if (*head != NULL)
        (*head)->prev_free = range;
    *head = range;
    ranges->steps[at.level] |= UINT32_C(1) << at.step;
    ranges->levels |= UINT64_C(1) << at.level;
}

void rh_ranges_remove(rh_ranges *ranges, rh_range *range) {
    range->free = false;
    if (range->next_free != NULL)
        range->next_free->prev_free = range->prev_free;
    if (range->prev_free != NULL) {
        range->prev_free->next_free = range->next_free;
        return;
    }
    const bin at = bin_of(range->size);
    ranges->bins[at.level][at.step] = range->next_free;
    if (range->next_free == NULL && (ranges->steps[at.level] &= ~(UINT32_C(1) << at.step)) == 0)
        ranges->levels &= ~(UINT64_C(1) << at.level);
}

static rh_range *first_above(const rh_ranges *ranges, bin at) {
    uint32_t steps = ranges->steps[at.level] & (~UINT32_C(1) << at.step);
    if (steps == 0) {
        const uint64_t levels = ranges->levels & (~UINT64_C(1) << at.level);
        if (levels == 0)
            return NULL;
        at.level = rh_lowest_bit(levels);
        steps = ranges->steps[at.level];
    }
    return ranges->bins[at.level][rh_lowest_bit(steps)];
}

static rh_range *first_fit(rh_range *range, size_t least, size_t most) {
    for (int tried = 0; range != NULL && tried < CANDIDATES; tried++, range = range->next_free)
        if (range->size >= least && range->size <= most)
            return range;
    return NULL;
}

rh_range *rh_ranges_take(rh_ranges *ranges, size_t least, size_t most) {
    const bin at = bin_of(least);
    rh_range *range = first_fit(ranges->bins[at.level][at.step], least, most);
    if (range == NULL && most > least)
        range = first_fit(first_above(ranges, at), least, most);
    if (range != NULL)
        rh_ranges_remove(ranges, range);
    return range;
}

void rh_ranges_split(rh_ranges *ranges, rh_range *range, size_t size, rh_range *rest) {
    *rest = (rh_range){.offset = range->offset + size,
                       .size = range->size - size,
                       .lower = range,
                       .higher = range->higher};
    if (rest->higher != NULL)
        rest->higher->lower = rest;
    range->higher = rest;
    range->size = size;
    rh_ranges_insert(ranges, rest);
}

rh_range *rh_ranges_absorb(rh_ranges *ranges, rh_range *range, rh_range *neighbour) {
    if (neighbour == NULL || !neighbour->free)
        return NULL;
    rh_ranges_remove(ranges, neighbour);
    range->size += neighbour->size;
    if (neighbour == range->lower) {
        range->offset = neighbour->offset;
        if ((range->lower = neighbour->lower) != NULL)
            range->lower->higher = range;
    } else if ((range->higher = neighbour->higher) != NULL) {
        range->higher->lower = range;
    }
    return neighbour;
}
