/* One step of a GRU or an LSTM, after its two products, by PyTorch's equations and gate order.
 * The grid is [batch, width]; a row of gates holds `width` numbers for each gate in turn. */
#ifndef TROP_BACKEND_OPS_CELLS_H
#define TROP_BACKEND_OPS_CELLS_H

#include "backend/ops/element.h"

/* Half the work of trop_sigmoidf. Its error is small beside 1, which is all that a gate needs. */
TROP_INLINE float trop_gate(float x)
{
    return 0.5F + 0.5F * trop_tanhf(0.5F * x);
}

/* What passes from one step to the next, in either direction, unless an episode starts between. */
TROP_INLINE float trop_carried(const float *episode_start, trop_place at, float x)
{
    return episode_start[at.row] != 0 ? 0 : x;
}

/* Takes h or c out of a stored state. */
typedef struct {
    float *to;
    const float *from, *episode_start;
    int from_step;
} trop_recall_args;

TROP_INLINE void trop_recall_at(const trop_recall_args *a, trop_place at)
{
    a->to[at.i] = trop_carried(a->episode_start, at, a->from[at.row * a->from_step + at.col]);
}

typedef struct {
    float *gates;        /* The state's product, which becomes the gates. */
    const float *inputs; /* The input's product. */
    const float *before; /* A GRU's h, or an LSTM's c. */
    float *output;
    float *squashed; /* A GRU's n, or an LSTM's tanh(c). */
    float *next_h, *next_c;
    const float *next_start;
    int width, next_step;
} trop_gru_args, trop_lstm_args;

/* In the place of the third gate it leaves the state's product, which the way back needs. */
TROP_INLINE void trop_gru_at(const trop_gru_args *a, trop_place at)
{
    int w = a->width;
    float *gates = a->gates + (at.row * 3 * w + at.col);
    const float *inputs = a->inputs + (at.row * 3 * w + at.col);
    float r = trop_gate(inputs[0] + gates[0]), z = trop_gate(inputs[w] + gates[w]);
    float n = trop_tanhf(inputs[2 * w] + r * gates[2 * w]);
    float h = n + z * (a->before[at.i] - n);
    gates[0] = r, gates[w] = z;
    a->squashed[at.i] = n;
    a->output[at.i] = h;
    a->next_h[at.row * a->next_step + at.col] = trop_carried(a->next_start, at, h);
}

TROP_INLINE void trop_lstm_at(const trop_lstm_args *a, trop_place at)
{
    int w = a->width;
    float *gates = a->gates + (at.row * 4 * w + at.col);
    const float *inputs = a->inputs + (at.row * 4 * w + at.col);
    float i = trop_gate(inputs[0] + gates[0]), f = trop_gate(inputs[w] + gates[w]);
    float g = trop_tanhf(inputs[2 * w] + gates[2 * w]), o = trop_gate(inputs[3 * w] + gates[3 * w]);
    float c = f * a->before[at.i] + i * g, squashed = trop_tanhf(c), h = o * squashed;
    gates[0] = i, gates[w] = f, gates[2 * w] = g, gates[3 * w] = o;
    a->squashed[at.i] = squashed;
    a->output[at.i] = h;
    a->next_h[at.row * a->next_step + at.col] = trop_carried(a->next_start, at, h);
    a->next_c[at.row * a->next_step + at.col] = trop_carried(a->next_start, at, c);
}

/* The way back. Each d_ is a gradient; those of h and c arrive from the next step, and are left for
 * the one before. An LSTM's two products have the same gradient, so it writes only d_inputs. */
typedef struct {
    float *d_inputs, *d_gates;
    float *d_h, *d_c;
    const float *d_output;
    const float *gates, *before, *squashed, *next_start;
    int width;
} trop_ungru_args, trop_unlstm_args;

TROP_INLINE void trop_ungru_at(const trop_ungru_args *a, trop_place at)
{
    int w = a->width, first = at.row * 3 * w + at.col;
    const float *gates = a->gates + first;
    float *d_inputs = a->d_inputs + first, *d_gates = a->d_gates + first;
    float r = gates[0], z = gates[w], n = a->squashed[at.i];
    float d_h = a->d_output[at.i] + trop_carried(a->next_start, at, a->d_h[at.i]);
    float d_n = d_h * (1 - z) * (1 - n * n);
    float d_r = d_n * gates[2 * w] * r * (1 - r);
    float d_z = d_h * (a->before[at.i] - n) * z * (1 - z);
    d_inputs[0] = d_r, d_inputs[w] = d_z, d_inputs[2 * w] = d_n;
    d_gates[0] = d_r, d_gates[w] = d_z, d_gates[2 * w] = d_n * r;
    a->d_h[at.i] = d_h * z;
}

TROP_INLINE void trop_unlstm_at(const trop_unlstm_args *a, trop_place at)
{
    int w = a->width, first = at.row * 4 * w + at.col;
    const float *gates = a->gates + first;
    float *d_inputs = a->d_inputs + first;
    float i = gates[0], f = gates[w], g = gates[2 * w], o = gates[3 * w];
    float squashed = a->squashed[at.i], before = a->before[at.i];
    float d_h = a->d_output[at.i] + trop_carried(a->next_start, at, a->d_h[at.i]);
    float d_c = d_h * o * (1 - squashed * squashed) + trop_carried(a->next_start, at, a->d_c[at.i]);
    d_inputs[0] = d_c * g * i * (1 - i);
    d_inputs[w] = d_c * before * f * (1 - f);
    d_inputs[2 * w] = d_c * i * (1 - g * g);
    d_inputs[3 * w] = d_h * squashed * o * (1 - o);
    a->d_c[at.i] = d_c * f;
}

#endif
