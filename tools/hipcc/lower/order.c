// Finds a function's loops, and puts its blocks in program order.
#include "lower/order.h"

#include <string.h>

typedef struct node {
    ordered_block result;
    size_t finish;     // When the depth-first search left it; 0 until then.
    unsigned explored; // How many of its successors the search has tried.
    bool is_header;
    struct node *header; // Of the innermost loop around it, its own aside.
    list members;        // Of its loop, but not of one inside that, headers aside.
} node;

list order_predecessors(LLVMBasicBlockRef block) {
    list found = ir_users(LLVMBasicBlockAsValue(block));
    for (size_t i = 0; i < found.count; i++)
        found.items[i] = LLVMGetInstructionParent(found.items[i]);
    return found;
}

static node *add_node(map *nodes, LLVMBasicBlockRef block) {
    node *added = NEW(node, 1);
    added->result.block = block;
    map_put(nodes, block, added);
    return added;
}

static map blocks_before_barriers(LLVMValueRef function) {
    map found = {0};
    EACH_BLOCK (block, function)
        if (ir_block_calls(block, "__rh_barrier"))
            map_add(&found, block);
    EACH (LLVMBasicBlockRef, block, &found.keys) {
        const list sources = order_predecessors(block);
        EACH (LLVMBasicBlockRef, source, &sources)
            map_add(&found, source);
    }
    return found;
}

// What the search tries first comes last in the order. That is `else`, unless only `then` leads to
// a barrier: lanes that return instead have to finish before the others pass it.
static LLVMBasicBlockRef successor_to_try(LLVMValueRef branch, unsigned attempt, const map *late) {
    const unsigned count = LLVMGetNumSuccessors(branch);
    const bool forwards = count == 2 && map_has(late, LLVMGetSuccessor(branch, 0)) &&
                          !map_has(late, LLVMGetSuccessor(branch, 1));
    return LLVMGetSuccessor(branch, forwards ? attempt : count - 1 - attempt);
}

static list post_order(LLVMValueRef function, map *nodes) {
    const map late = blocks_before_barriers(function);
    list finished = {0};
    list path = {0};
    list_add(&path, add_node(nodes, LLVMGetEntryBasicBlock(function)));
    while (path.count > 0) {
        node *top = path.items[path.count - 1];
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(top->result.block);
        if (top->explored == LLVMGetNumSuccessors(branch)) {
            list_add(&finished, top);
            top->finish = finished.count;
            path.count--;
            continue;
        }
        LLVMBasicBlockRef next = successor_to_try(branch, top->explored++, &late);
        if (!map_has(nodes, next))
            list_add(&path, add_node(nodes, next));
    }
    return finished;
}

// Claims the blocks that reach a back edge of `header`. False if they can be entered past it.
static bool claim_loop(const map *nodes, node *header) {
    map body = {0};
    map_add(&body, header);
    EACH (node *, member, &body.keys) {
        const list sources = order_predecessors(member->result.block);
        EACH (LLVMBasicBlockRef, block, &sources) {
            node *source = map_get(nodes, block);
            if (source == NULL || (member == header && source->finish > header->finish))
                continue;
            if (source->finish > header->finish)
                return false;
            header->is_header = true;
            map_add(&body, source);
        }
    }
    EACH (node *, member, &body.keys)
        if (member != header)
            member->header = header;
    return true;
}

static void place(block_order *order, const list *members, size_t loop) {
    EACH (node *, member, members) {
        ordered_block *result = &member->result;
        result->position = order->blocks.keys.count;
        result->loop = member->is_header ? result->position : loop;
        map_put(&order->blocks, result->block, result);
        place(order, &member->members, result->position);
        result->loop_end = member->is_header ? order->blocks.keys.count - 1 : NO_LOOP;
    }
}

block_order order_blocks(LLVMValueRef function) {
    block_order order = {.reducible = true};
    map nodes = {0};
    const list finished = post_order(function, &nodes);
    list outermost = {0};
    // Outer loops come first, so each block ends up with its innermost.
    for (size_t i = finished.count; i-- > 0;) {
        node *each = finished.items[i];
        if (!claim_loop(&nodes, each)) {
            order.reducible = false;
            each->is_header = false;
        }
        list_add(each->header != NULL ? &each->header->members : &outermost, each);
    }
    place(&order, &outermost, NO_LOOP);
    return order;
}

const ordered_block *order_at(const block_order *order, size_t position) {
    return order->blocks.values.items[position];
}

const ordered_block *order_of(const block_order *order, LLVMBasicBlockRef block) {
    return map_get(&order->blocks, block);
}

const ordered_block *order_place(const block_order *order, LLVMValueRef instruction) {
    return order_of(order, LLVMGetInstructionParent(instruction));
}

bool order_is_before(const block_order *order, LLVMValueRef value, size_t position) {
    return !LLVMIsAInstruction(value) || order_place(order, value)->position < position;
}

list order_loop_instructions(const block_order *order, const ordered_block *header) {
    list found = {0};
    for (size_t i = header->position; i <= header->loop_end; i++)
        EACH_IN_BLOCK (instruction, order_at(order, i)->block)
            list_add(&found, instruction);
    return found;
}

size_t order_outermost(const block_order *order, size_t position) {
    for (size_t header = 0; header < position; header++) {
        const size_t end = order_at(order, header)->loop_end;
        if (end != NO_LOOP && end >= position)
            return header;
    }
    return position;
}

LLVMValueRef order_back_edge(const block_order *order, size_t header) {
    return LLVMGetBasicBlockTerminator(order_at(order, order_at(order, header)->loop_end)->block);
}

bool order_has_unroll_pragma(const block_order *order, size_t header) {
    LLVMValueRef loop =
        LLVMGetMetadata(order_back_edge(order, header), LLVMGetMDKindID(IR_TEXT("llvm.loop")));
    for (unsigned i = 1; loop != NULL && i < LLVMGetMDNodeNumOperands(loop); i++) {
        LLVMValueRef advice = LLVMGetOperand(loop, i);
        unsigned length = 0;
        const char *name = LLVMGetMDNodeNumOperands(advice) > 0
                               ? LLVMGetMDString(LLVMGetOperand(advice, 0), &length)
                               : NULL;
        if (name != NULL &&
            text_starts(text_format("%.*s", (int)length, name), "llvm.loop.unroll."))
            return true;
    }
    return false;
}

void order_unroll(const block_order *order, size_t header, unsigned copies) {
    LLVMContextRef context = LLVMGetGlobalContext();
    const char *name = copies > 1 ? "llvm.loop.unroll.count" : "llvm.loop.unroll.disable";
    LLVMMetadataRef wish[] = {LLVMMDStringInContext2(context, name, strlen(name)),
                              LLVMValueAsMetadata(ir_i32(copies))};
    // A loop's node starts with itself.
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(context, NULL, 0),
                               LLVMMDNodeInContext2(context, wish, copies > 1 ? 2 : 1)};
    LLVMValueRef loop = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, 2));
    LLVMSetMetadata(order_back_edge(order, header), LLVMGetMDKindID(IR_TEXT("llvm.loop")), loop);
    LLVMMetadataReplaceAllUsesWith(parts[0], LLVMValueAsMetadata(loop));
}
