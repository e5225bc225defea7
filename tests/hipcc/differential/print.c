// Writes a random kernel as HIP, in the terms of frame.h.
#include "tree.h"

#define AS_NAME(name, text) #name,
static const char *const operation_names[] = {OPERATIONS(AS_NAME)};

static void print_term(FILE *out, const term *self) {
    static const char *const names[] = {
        [TERM_ARGUMENT] = "t.argument", [TERM_BLOCK] = "blockIdx.x", [TERM_ROUND] = "round",
        [TERM_X] = "threadIdx.x",       [TERM_THREAD] = "t.thread",  [TERM_GLOBAL] = "t.global",
    };
    if (self->kind == TERM_OPERATION) {
        fprintf(out, "op_%s(t.in, ", operation_names[self->value]);
        print_term(out, self->a);
        fputs(", ", out);
        print_term(out, self->b);
        fputc(')', out);
    } else if (self->kind == TERM_CONSTANT) {
        fprintf(out, "%uU", self->value);
    } else if (self->kind == TERM_VARIABLE) {
        fprintf(out, "t.v[%u]", self->value);
    } else {
        fputs(names[self->kind], out);
    }
}

// A, B, V and N stand for the terms, the variable and the form; T and E for the bodies.
static const char *const forms[STEP_KINDS] = {
    [STEP_ASSIGN] = "V += A;\n",
    [STEP_LOCAL] = "V += swap_local(t, A, B);\n",
    [STEP_STORE] = "t.stored[t.global] += A;\n",
    [STEP_RECORD] = "V += change_record(N, t.records, t.global, stride(), A);\n",
    [STEP_OWN_SUM] = "add_own(t, A);\n",
    [STEP_READ_OWN] = "V += t.stored[t.global];\n",
    [STEP_MAXIMUM] = "raise_total(t, A, B);\n",
    [STEP_SHARE] = "share(t, A);\n",
    [STEP_FOLD_IN] = "fold_in(t, B);\n",
    [STEP_BIN] = "add_to_bin(A, B);\n",
    [STEP_PEEK] = "V += peek(t, B);\n",
    [STEP_BARRIER] = "__syncthreads();\n",
    [STEP_ATOMIC] = "add_total(t, A, B);\n",
    [STEP_IF] = "if (A) {\nT} else {\nE}\n",
    [STEP_LOOP] = "for (unsigned end = rounds(A), round = 0; round < end; round++) {\nT}\n",
    [STEP_CALL] = "[&]() __attribute__((noinline)) {\nT}();\n",
    [STEP_BREAK] = "if (A) break;\n",
    [STEP_CONTINUE] = "if (A) continue;\n",
    [STEP_RETURN] = "if (A) return finish(t);\n",
    [STEP_EXCHANGE] = "V += exchange(t, A, B);\n",
    [STEP_COUNT] = "V += __syncthreads_count(A & 1);\n",
    [STEP_SHUFFLE] = "V += shuffle(A, B);\n",
    [STEP_SHUFFLE_DOWN] = "V += shuffle_down(A, B);\n",
    [STEP_WARP_SUM] = "store_warp_sum(t, A, N);\n",
    [STEP_BALLOT] = "V += fold(__ballot(A & 1));\n",
    [STEP_MATCH] = "V += fold(__match_any(A % 3));\n",
};

// The same loop, as a grid-stride one.
static const char strided_loop[] =
    "for (unsigned i = t.global, end = i + rounds(A) * stride(), round = 0; "
    "i < end; i += stride(), round++) {\nT}\n";

static void print_body(FILE *out, const step *self) {
    for (; self != NULL; self = self->next) {
        const bool strides = self->kind == STEP_LOOP && self->variable == 0;
        for (const char *form = strides ? strided_loop : forms[self->kind]; *form != '\0'; form++) {
            if (*form == 'A' || *form == 'B')
                print_term(out, *form == 'A' ? self->a : self->b);
            else if (*form == 'T' || *form == 'E')
                print_body(out, *form == 'T' ? self->body : self->otherwise);
            else if (*form == 'V')
                fprintf(out, "t.v[%u]", self->variable);
            else if (*form == 'N')
                fprintf(out, "%u", self->form);
            else
                fputc(*form, out);
        }
    }
}

void tree_print(FILE *out, const step *body, unsigned number, bool with_rows) {
    fprintf(out, "__global__ void kernel%u(Buffers buffers, unsigned argument) {\n", number);
    fprintf(out,
            "const unsigned round = 0;\nunsigned local[LOCAL_WORDS] = {};\n"
            "Thread t = start<%d>(buffers, argument, local);\n",
            with_rows);
    print_body(out, body);
    fputs("finish(t);\n}\n\n", out);
}
