// Grows a random kernel from a seed.
#include "tree.h"

#include <stdlib.h>

#define MAX_DEPTH 3
#define MAX_NODES 65536

// What may happen at a place.
typedef struct {
    unsigned depth;
    bool together;     // All threads that have not returned come here, or none.
    bool round_agrees; // Among the threads of a block.
    bool may_leave_loop;
    bool may_return;
} place;

static struct {
    uint64_t random;
    bool with_warps;
    bool starts_with_barrier;
    term terms[MAX_NODES];
    step steps[MAX_NODES];
    unsigned term_count, step_count;
} state;

static unsigned below(unsigned limit) {
    state.random = state.random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state.random >> 33) % limit;
}

static const term *make_term(term_kind kind, unsigned value, const term *a, const term *b) {
    if (state.term_count == MAX_NODES)
        abort();
    state.terms[state.term_count] = (term){kind, value, a, b};
    return &state.terms[state.term_count++];
}

static const term *constant(unsigned value) {
    return make_term(TERM_CONSTANT, value, NULL, NULL);
}

static const term *any_term(const place *here, unsigned depth, bool uniform) {
    if (depth > 0 && below(4) != 0) {
        const term *a = any_term(here, depth - 1, uniform);
        const term *b = any_term(here, depth - 1, uniform || below(2));
        return make_term(TERM_OPERATION, below(OPERATION_COUNT), a, b);
    }
    term_kind kind = below(here->round_agrees ? TERM_X : TERM_ROUND);
    if (!uniform)
        kind = below(2) ? TERM_VARIABLE : TERM_ROUND + below(4);
    return make_term(kind, kind == TERM_VARIABLE ? below(VARIABLES) : below(70), NULL, NULL);
}

// Holds for about `in_eight` of eight threads: a range of them, or a scattering.
static const term *condition(const place *here, bool uniform, unsigned in_eight) {
    if (!uniform && below(2) == 0) {
        const term *index =
            make_term(TERM_OPERATION, below(2) ? OPERATION_add : OPERATION_subtract,
                      make_term(TERM_X + below(3), 0, NULL, NULL), any_term(here, 0, true));
        return make_term(TERM_OPERATION, OPERATION_below + below(4), index,
                         constant(1 + below(24 * in_eight)));
    }
    const term *source = make_term(uniform ? TERM_BLOCK : TERM_GLOBAL, 0, NULL, NULL);
    const term *mixed = make_term(TERM_OPERATION, OPERATION_mix, any_term(here, 1, uniform),
                                  make_term(TERM_OPERATION, OPERATION_add, source, constant(99)));
    return make_term(TERM_OPERATION, OPERATION_below,
                     make_term(TERM_OPERATION, OPERATION_both, mixed, constant(7)),
                     constant(in_eight));
}

// Cuts a row in two, at a place that moves with the round if there is one.
static const term *row_test(const place *here) {
    const term *limit =
        make_term(TERM_OPERATION, OPERATION_right, constant(below(300)), any_term(here, 0, true));
    if (here->round_agrees && below(4) != 0)
        limit = make_term(TERM_OPERATION, OPERATION_right, constant(32U << below(3)),
                          make_term(TERM_ROUND, 0, NULL, NULL));
    else if (below(3) == 0)
        limit = constant(below(2) * below(100));
    const term *x = make_term(TERM_X, 0, NULL, NULL);
    if (below(4) == 0)
        x = make_term(TERM_OPERATION, below(2) ? OPERATION_add : OPERATION_multiply, x,
                      constant(1 + below(3)));
    static const operation tests[] = {OPERATION_below, OPERATION_signed_below, OPERATION_equal,
                                      OPERATION_above};
    return make_term(TERM_OPERATION, tests[below(4)], x, limit);
}

static bool is_allowed(const place *here, step_kind kind) {
    if (kind >= STEP_SHUFFLE)
        return state.with_warps;
    if (kind >= STEP_EXCHANGE)
        return here->together;
    if (kind == STEP_BIN || kind == STEP_FOLD_IN)
        return state.starts_with_barrier;
    if (kind == STEP_RETURN)
        return here->may_return;
    if (kind >= STEP_BREAK)
        return here->may_leave_loop;
    return kind < STEP_IF || here->depth < MAX_DEPTH;
}

static const step *any_body(place here, unsigned count);

static void fill_nested(const place *here, step *made) {
    const bool uniform = below(2);
    place inner = *here;
    inner.depth++;
    inner.together &= uniform || made->kind == STEP_CALL;
    if (made->kind == STEP_IF) {
        made->a = !uniform && below(2) ? row_test(here) : condition(here, uniform, 4);
    } else if (made->kind == STEP_CALL) {
        inner.may_leave_loop = inner.may_return = false;
    } else {
        // Threads that leave a loop one by one must meet no barrier in it.
        made->a = any_term(here, 1, uniform);
        inner.may_leave_loop = !inner.together || below(3) == 0;
        inner.together &= !inner.may_leave_loop;
        inner.round_agrees = true;
    }
    made->body = any_body(inner, 1 + below(4));
    if (made->kind == STEP_IF)
        made->otherwise = any_body(inner, below(3));
}

static step *make_step(step_kind kind) {
    state.steps[state.step_count] = (step){.kind = kind, .variable = below(VARIABLES)};
    state.steps[state.step_count].form = below(60);
    return &state.steps[state.step_count++];
}

// As in a reduction: the idle threads often have nothing at all to do between two barriers.
static void fill_narrowing(const place *here, step *made) {
    place inner = {.depth = MAX_DEPTH, .round_agrees = true};
    step *test = make_step(STEP_IF);
    step *work = make_step(state.starts_with_barrier ? STEP_FOLD_IN
                           : below(2)                ? STEP_SHARE
                                                     : STEP_STORE);
    step *barrier = make_step(STEP_BARRIER);
    test->a = row_test(&inner);
    work->a = any_term(&inner, 1, false);
    work->b = any_term(&inner, 1, true);
    work->next = any_body(inner, below(3) / 2);
    test->body = work;
    test->otherwise = any_body(inner, below(5) / 4);
    if (below(4) == 0) {
        test->body = test->otherwise;
        test->otherwise = work;
    }
    const bool barrier_first = below(3) == 0;
    (barrier_first ? barrier : test)->next = barrier_first ? test : barrier;
    *made = (step){.kind = STEP_LOOP,
                   .variable = 1,
                   .a = any_term(here, 1, true),
                   .body = barrier_first ? barrier : test};
}

static const step *any_body(place here, unsigned count) {
    if (count == 0)
        return NULL;
    step *made = make_step(STEP_ASSIGN);
    do
        made->kind = below(5) == 0 ? STEP_IF + below(2) : below(STEP_KINDS);
    while (!is_allowed(&here, made->kind));
    if (made->kind >= STEP_IF && made->kind <= STEP_CALL) {
        fill_nested(&here, made);
    } else if (made->kind == STEP_NARROWING) {
        fill_narrowing(&here, made);
    } else if (made->kind >= STEP_BREAK && made->kind <= STEP_RETURN) {
        made->a = condition(&here, below(4) == 0, made->kind == STEP_RETURN ? 1 : 2);
    } else {
        made->a = any_term(&here, 2, below(8) == 0);
        made->b = any_term(&here, 1, below(2));
    }
    made->next = any_body(here, count - 1);
    return made;
}

// Some blocks lie wholly before this end, one across it, and some past it.
static step *bounds_test(const place *here) {
    step *test = make_step(STEP_IF);
    const term *end = make_term(TERM_OPERATION, OPERATION_multiply,
                                make_term(TERM_ARGUMENT, 0, NULL, NULL), constant(4 + below(14)));
    const term *index =
        make_term(TERM_OPERATION, below(2) ? OPERATION_add : OPERATION_subtract,
                  make_term(TERM_GLOBAL, 0, NULL, NULL), constant(below(2) * below(40)));
    test->a =
        make_term(TERM_OPERATION, below(2) ? OPERATION_below : OPERATION_signed_below, index, end);
    step *work = make_step(below(2) ? STEP_SHARE : STEP_STORE);
    work->a = any_term(here, 1, false);
    test->body = work;
    return test;
}

// Short, and with loops of known length, as a kernel has to be to get a form for one size of block.
static const step *short_body(void) {
    const place inner = {.depth = MAX_DEPTH, .together = true};
    step *first = bounds_test(&inner);
    step *opening = make_step(STEP_BARRIER);
    step *narrowing = make_step(STEP_NARROWING);
    step *last = make_step(state.with_warps ? STEP_WARP_SUM : STEP_PEEK);
    fill_narrowing(&inner, narrowing);
    narrowing->a = constant(below(4));
    last->a = any_term(&inner, 0, false);
    last->b = constant(below(70));
    first->next = opening;
    opening->next = narrowing;
    narrowing->next = last;
    last->next = bounds_test(&inner);
    return first;
}

const step *tree_generate(uint64_t seed, bool with_warps, bool is_short) {
    state.random = seed * 0x9E3779B97F4A7C15U;
    state.with_warps = with_warps;
    state.term_count = state.step_count = 0;
    // A thread that returns early rules some transformations out.
    const place start = {.together = true, .round_agrees = true, .may_return = below(3) != 0};
    state.starts_with_barrier = below(2);
    if (is_short)
        return short_body();
    step *opening = make_step(STEP_BARRIER); // Bins and constants are set before it.
    step *narrowing = make_step(STEP_NARROWING);
    fill_narrowing(&start, narrowing);
    narrowing->next = any_body(start, 6);
    opening->next = below(2) ? narrowing : narrowing->next;
    return state.starts_with_barrier ? opening : opening->next;
}
