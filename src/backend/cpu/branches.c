#include "backend/cpu/branches.h"

#include <stdlib.h>

#include "backend/cpu/float_mode.h"

enum { MOST_CALLS = 256, REMEMBERED_LISTS = 8 };

/* Work is counted in floats read or written, of which one takes as long as this many products. */
enum {
    PRODUCTS_PER_FLOAT = 8,
    LIGHT_WORK = 4096,
    WORK_OF_A_FORK = 8192,
    LEAST_SAVED_PERCENT = 30,
};

/* A list runs in stages. In each, the caller makes the calls of the trunk, and then two threads
 * make those of a branch each. */
typedef enum { LEFT, RIGHT, TRUNK, LIMBS } limb;

typedef struct {
    int first, end;
    int64_t work[LIMBS];
} stage;

typedef enum { SEEN_ONCE, BRANCHED, STRAIGHT, STATES } list_state;

typedef struct {
    list_state state;
    int count, stage_count;
    int64_t last_run;
    trop_call calls[MOST_CALLS];
    limb limbs[MOST_CALLS];
    stage stages[MOST_CALLS];
} known_list;

struct trop_branches {
    const trop_kernels *kernels;
    int count;
    int64_t runs;
    trop_call waiting[MOST_CALLS];
    trop_operand_list operands[MOST_CALLS]; /* Of the list that is being dealt out. */
    known_list known[REMEMBERED_LISTS];
};

trop_branches *trop_branches_create(const trop_kernels *kernels)
{
    trop_branches *self = calloc(1, sizeof *self);
    if (self)
        self->kernels = kernels;
    return self;
}

static int64_t work_of(const trop_call *call, const trop_operand_list *operands)
{
    const trop_matmul *m = &call->args.matmul;
    int64_t work = 0;
    if (call->op == TROP_OP_matmul)
        work = (int64_t)m->members * m->rows * m->cols * m->depth / PRODUCTS_PER_FLOAT;
    for (int i = 0; i < operands->count; i++)
        work += (int64_t)(operands->at[i].bytes / sizeof(float));
    return work;
}

/* How much of what a call uses the earlier one wrote. */
static size_t bytes_from(const trop_operand_list *earlier, const trop_operand_list *uses)
{
    size_t bytes = 0;
    for (const trop_operand *a = earlier->at; a < earlier->at + earlier->count; a++)
        for (const trop_operand *b = uses->at; b < uses->at + uses->count; b++)
            if (a->is_written && trop_operand_overlaps(a, b->start, b->bytes))
                bytes += TROP_MIN(a->bytes, b->bytes);
    return bytes;
}

/* The branch whose core has most of the call's memory, or else the one with less to do. */
static limb nearest_branch(const known_list *list, const trop_operand_list *operands, int call,
                           const stage *now)
{
    size_t bytes[LIMBS] = {0};
    for (int i = 0; i < call; i++)
        bytes[list->limbs[i]] += bytes_from(&operands[i], &operands[call]);
    if (bytes[LEFT] != bytes[RIGHT])
        return bytes[LEFT] > bytes[RIGHT] ? LEFT : RIGHT;
    return now->work[LEFT] <= now->work[RIGHT] ? LEFT : RIGHT;
}

/* A call joins the branch that it must wait for, and starts a stage if it must wait for both. */
static void deal(known_list *list, const trop_operand_list *operands, int call)
{
    stage *now = &list->stages[list->stage_count - 1];
    bool waits[LIMBS] = {false};
    for (int i = now->first; i < call; i++)
        waits[list->limbs[i]] |= trop_operands_conflict(&operands[i], &operands[call]);
    if (waits[LEFT] && waits[RIGHT]) {
        now = &list->stages[list->stage_count++];
        *now = (stage){.first = call};
    }
    int64_t work = work_of(&list->calls[call], &operands[call]);
    if (waits[LEFT] != waits[RIGHT])
        list->limbs[call] = waits[LEFT] ? LEFT : RIGHT;
    else
        list->limbs[call] = work < LIGHT_WORK ? TRUNK : nearest_branch(list, operands, call, now);
    now->work[list->limbs[call]] += work;
    now->end = call + 1;
}

static int64_t saved_by_fork(const stage *s)
{
    return TROP_MAX(0, TROP_MIN(s->work[LEFT], s->work[RIGHT]) - WORK_OF_A_FORK);
}

static void deal_all(known_list *list, trop_operand_list *operands)
{
    list->stages[0] = (stage){0};
    list->stage_count = 1;
    for (int call = 0; call < list->count; call++) {
        operands[call] = trop_call_operands(&list->calls[call]);
        deal(list, operands, call);
    }
    int64_t work = 0, saved = 0;
    for (const stage *s = list->stages; s < list->stages + list->stage_count; s++) {
        work += s->work[TRUNK] + s->work[LEFT] + s->work[RIGHT];
        saved += saved_by_fork(s);
    }
    list->state = 100 * saved >= LEAST_SAVED_PERCENT * work ? BRANCHED : STRAIGHT;
}

/* A list is dealt out when it comes a second time, as that takes about as long as running it. */
static known_list *recognise(trop_branches *self)
{
    size_t bytes = self->count * sizeof(trop_call);
    known_list *oldest = self->known;
    for (known_list *list = self->known; list < self->known + REMEMBERED_LISTS; list++) {
        if (list->count == self->count && memcmp(list->calls, self->waiting, bytes) == 0) {
            if (list->state == SEEN_ONCE)
                deal_all(list, self->operands);
            return list;
        }
        oldest = list->last_run < oldest->last_run ? list : oldest;
    }
    oldest->state = SEEN_ONCE;
    oldest->count = self->count;
    memcpy(oldest->calls, self->waiting, bytes);
    return oldest;
}

bool trop_branches_may_follow(const trop_branches *self, const trop_matmul *first)
{
    bool led_to[STATES] = {false};
    for (const known_list *list = self->known; list < self->known + REMEMBERED_LISTS; list++)
        led_to[list->state] |= memcmp(&list->calls->args.matmul, first, sizeof *first) == 0;
    return led_to[BRANCHED] || !led_to[STRAIGHT];
}

bool trop_branches_add(trop_branches *self, int op, const void *args, int rows, int cols)
{
    if (self->count == MOST_CALLS)
        return false;
    trop_call_set(&self->waiting[self->count++], op, args, rows, cols);
    return true;
}

static void make(const trop_kernels *kernels, const trop_call *call)
{
    trop_run_kernel(kernels, call->op, &call->args, call->rows, call->cols, TROP_WHOLE);
}

typedef struct {
    const trop_kernels *kernels;
    const known_list *list;
    const stage *stage;
    trop_float_mode mode;
} job;

static void run_limb(const job *j, limb which)
{
    for (int i = j->stage->first; i < j->stage->end; i++)
        if (j->list->limbs[i] == which)
            make(j->kernels, &j->list->calls[i]);
}

static void run_branches(const void *context, trop_share share)
{
    const job j = *(const job *)context;
    if (share.part > 0)
        trop_set_float_mode(j.mode);
    for (int branch = share.part; branch <= RIGHT; branch += share.parts)
        run_limb(&j, (limb)branch);
}

void trop_branches_run(trop_branches *self, trop_pool *pool)
{
    known_list *list = recognise(self);
    list->last_run = ++self->runs;
    self->count = 0;
    if (list->state != BRANCHED) {
        for (int i = 0; i < list->count; i++)
            make(self->kernels, &list->calls[i]);
        return;
    }
    job j = {self->kernels, list};
    trop_get_float_mode(&j.mode);
    for (j.stage = list->stages; j.stage < list->stages + list->stage_count; j.stage++) {
        run_limb(&j, TRUNK);
        trop_pool_run(pool, run_branches, &j, saved_by_fork(j.stage) ? 2 : 1);
    }
}
