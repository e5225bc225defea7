// The plain reference: runs a random kernel statement by statement, for each thread in turn.
#include "tree.h"

#include <string.h>

#define AS_FUNCTION(name, text)                                             \
    static unsigned op_##name(const unsigned *in, unsigned a, unsigned b) { \
        (void)in;                                                           \
        return text;                                                        \
    }
OPERATIONS(AS_FUNCTION)
#define AS_POINTER(name, text) op_##name,
static unsigned (*const operations[])(const unsigned *, unsigned,
                                      unsigned) = {OPERATIONS(AS_POINTER)};

typedef enum { RUNNING, CONTINUED, BROKE, RETURNED } progress;

typedef struct {
    unsigned v[VARIABLES];
    unsigned local[LOCAL_WORDS];
    unsigned pair[2];
    progress progress;
} thread;

typedef struct {
    bool has[SHARED_WORDS];
} thread_set;

static struct {
    unsigned in[INPUT_WORDS];
    unsigned out[(3 + RECORD_WORDS) * INPUT_WORDS]; // No grid has more threads than inputs.
    unsigned shared[SHARED_WORDS];
    unsigned bins[BINS];
    thread threads[SHARED_WORDS];
    unsigned width, count, total, block, warp_size;
} run;

static unsigned value_of(const term *self, unsigned index, unsigned round) {
    switch (self->kind) {
    case TERM_CONSTANT:
        return self->value;
    case TERM_ARGUMENT:
        return ARGUMENT;
    case TERM_BLOCK:
        return run.block;
    case TERM_ROUND:
        return round;
    case TERM_X:
        return index % run.width;
    case TERM_THREAD:
        return index;
    case TERM_GLOBAL:
        return run.block * run.count + index;
    case TERM_VARIABLE:
        return run.threads[index].v[self->value];
    default:
        return operations[self->value](run.in, value_of(self->a, index, round),
                                       value_of(self->b, index, round));
    }
}

// A statement's operands in every thread that reaches it.
typedef struct {
    thread_set active;
    unsigned a[SHARED_WORDS], b[SHARED_WORDS];
} operands;

static unsigned from_lane(const operands *all, unsigned index, unsigned lane) {
    const unsigned source = index - index % run.warp_size + lane;
    return all->active.has[source] ? all->a[source] : 0;
}

// Of the lanes whose operand leaves this remainder.
static unsigned folded_mask(const operands *all, unsigned index, unsigned modulus,
                            unsigned remainder) {
    const unsigned first = index - index % run.warp_size;
    unsigned folded = 0;
    for (unsigned lane = 0; lane < run.warp_size; lane++)
        if (all->active.has[first + lane] && all->a[first + lane] % modulus == remainder)
            folded += (lane < 32 ? 1U : 3U) << lane % 32;
    return folded;
}

static unsigned sum_if_whole(const operands *all, unsigned first) {
    unsigned sum = 0;
    for (unsigned i = first; i < first + run.warp_size; i++) {
        if (!all->active.has[i])
            return 0;
        sum += all->a[i];
    }
    return sum;
}

static unsigned count_odd(const operands *all) {
    unsigned count = 0;
    for (unsigned i = 0; i < run.count; i++)
        count += all->active.has[i] && all->a[i] % 2 == 1;
    return count;
}

// What a simple statement adds to its variable.
static unsigned apply(const step *what, const operands *all, unsigned index) {
    const step_kind kind = what->kind;
    unsigned *totals = &run.out[output_words(run.total) - 2 * TOTALS];
    thread *self = &run.threads[index];
    const unsigned a = all->a[index];
    const unsigned b = all->b[index];
    const unsigned lane = index % run.warp_size;
    switch (kind) {
    case STEP_ASSIGN:
        return a;
    case STEP_LOCAL:
        self->local[b % LOCAL_WORDS] += a;
        return self->local[b / 2 % LOCAL_WORDS];
    case STEP_READ_OWN:
        return run.out[run.total + run.block * run.count + index];
    case STEP_STORE:
    case STEP_OWN_SUM:
        run.out[run.total + run.block * run.count + index] += a;
        return 0;
    case STEP_ATOMIC:
        totals[b % TOTALS] += a;
        return 0;
    case STEP_MAXIMUM:
        totals[TOTALS + b % TOTALS] =
            a > totals[TOTALS + b % TOTALS] ? a : totals[TOTALS + b % TOTALS];
        return 0;
    case STEP_RECORD:
        return change_record(what->form, &run.out[2 * run.total],
                             (int)(run.block * run.count + index), (int)run.total, a);
    case STEP_SHARE:
        run.shared[index] += a;
        self->pair[1] += self->pair[0] ^= a;
        return 0;
    case STEP_FOLD_IN:
        run.shared[index] += index + b % 32 < run.count ? (index + b % 32) * (index + b % 32) : 1;
        return 0;
    case STEP_BIN:
        run.bins[b % BINS] += a;
        return 0;
    case STEP_PEEK:
        return run.bins[b % BINS] +
               (index + b % 64 - 40 < run.count ? run.shared[index + b % 64 - 40] : 0);
    case STEP_BARRIER:
        return 0;
    case STEP_EXCHANGE:
        return run.shared[(index + b) % run.count];
    case STEP_COUNT:
        return count_odd(all);
    case STEP_SHUFFLE:
        return from_lane(all, index, b % run.warp_size);
    case STEP_SHUFFLE_DOWN:
        return from_lane(all, index, lane % 16 + b % 8 < 16 ? lane + b % 8 : lane);
    case STEP_WARP_SUM:
        if (lane == (what->form % 2 == 0 ? 0 : what->form % run.warp_size))
            run.out[run.total + run.block * run.count + index] += sum_if_whole(all, index - lane);
        return 0;
    case STEP_BALLOT:
        return folded_mask(all, index, 2, 1);
    case STEP_MATCH:
        return folded_mask(all, index, 3, a % 3);
    default:
        if (a != 0)
            self->progress = kind == STEP_BREAK    ? BROKE
                             : kind == STEP_RETURN ? RETURNED
                                                   : CONTINUED;
        return 0;
    }
}

static void run_body(const step *self, const thread_set *entered, unsigned round);

static void run_branches(const step *self, const operands *all, unsigned round) {
    thread_set sides[2] = {0};
    for (unsigned i = 0; i < run.count; i++)
        sides[all->a[i] == 0].has[i] = all->active.has[i];
    run_body(self->body, &sides[0], round);
    run_body(self->otherwise, &sides[1], round);
}

static void resume(const thread_set *threads, progress stopped) {
    for (unsigned i = 0; i < run.count; i++)
        if (threads->has[i] && run.threads[i].progress == stopped)
            run.threads[i].progress = RUNNING;
}

static void run_loop(const step *self, const operands *all) {
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        thread_set looping = {0};
        for (unsigned i = 0; i < run.count; i++)
            looping.has[i] = all->active.has[i] && round < all->a[i] % MAX_ROUNDS + 1;
        run_body(self->body, &looping, round);
        resume(&all->active, CONTINUED);
    }
    resume(&all->active, BROKE);
}

static void run_simple(const step *self, const operands *all) {
    for (unsigned i = 0; i < run.count; i++)
        if (all->active.has[i] && self->kind == STEP_EXCHANGE)
            run.shared[i] = all->a[i];
    for (unsigned i = 0; i < run.count; i++)
        if (all->active.has[i])
            run.threads[i].v[self->variable] += apply(self, all, i);
}

static void run_body(const step *self, const thread_set *entered, unsigned round) {
    for (; self != NULL; self = self->next) {
        operands all = {0};
        for (unsigned i = 0; i < run.count; i++) {
            all.active.has[i] = entered->has[i] && run.threads[i].progress == RUNNING;
            all.a[i] = self->a != NULL ? value_of(self->a, i, round) : 0;
            all.b[i] = self->b != NULL ? value_of(self->b, i, round) : 0;
        }
        if (self->kind == STEP_IF)
            run_branches(self, &all, round);
        else if (self->kind == STEP_LOOP)
            run_loop(self, &all);
        else if (self->kind == STEP_CALL)
            run_body(self->body, &all.active, round);
        else
            run_simple(self, &all);
    }
}

static void run_block(const step *body) {
    thread_set everyone = {0};
    for (unsigned i = 0; i < run.count; i++) {
        const unsigned global = run.block * run.count + i;
        run.threads[i] = (thread){.v = {global, run.in[global], ARGUMENT, i}, .pair = {i, i}};
        run.shared[i] = i;
        everyone.has[i] = true;
    }
    memset(run.bins, 0, sizeof run.bins);
    run_body(body, &everyone, 0);
    for (unsigned i = 0; i < run.count; i++) {
        const unsigned *v = run.threads[i].v;
        run.out[run.block * run.count + i] =
            v[0] + 3 * v[1] + 5 * v[2] + 7 * v[3] + run.shared[i] + run.threads[i].pair[1];
    }
}

unsigned long long tree_evaluate(const step *body, shape launch, unsigned warp_size) {
    memset(&run, 0, sizeof run);
    for (unsigned i = 0; i < INPUT_WORDS; i++)
        run.in[i] = input_word(i);
    run.width = launch.x;
    run.count = launch.x * launch.y;
    run.total = run.count * launch.blocks;
    run.warp_size = warp_size;
    for (run.block = 0; run.block < launch.blocks; run.block++)
        run_block(body);
    return checksum(run.out, output_words(run.total));
}
