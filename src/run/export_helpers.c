/* The functions from which an exported policy is put together. */
#include "run/export.h"

static const char clamp_code[] = //
    "static float clamp(float x, float low, float high)\n"
    "{\n"
    "    return x < low ? low : x > high ? high : x;\n"
    "}\n";

static const char standardise_code[] = //
    "/* Scales entries of the observation by the statistics seen in training. */\n"
    "static void standardise(float *to, const float *observation, long first, long count)\n"
    "{\n"
    "    for (long i = first; i < first + count; i++) {\n"
    "        float standard = (observation[i] - observation_mean[i]) * observation_scale[i];\n"
    "        *to++ = clamp(standard, -observation_limit, observation_limit);\n"
    "    }\n"
    "}\n";

static const char copy_code[] = //
    "static void copy(float *to, const float *observation, long first, long count)\n"
    "{\n"
    "    for (long i = 0; i < count; i++)\n"
    "        to[i] = observation[first + i];\n"
    "}\n";

static const char one_hot_code[] = //
    "/* An input for each choice: 1 for the one that was made, and 0 for the others. */\n"
    "static void one_hot(float *to, float choice, long first_choice, long choices)\n"
    "{\n"
    "    for (long i = 0; i < choices; i++)\n"
    "        to[i] = choice == (float)(first_choice + i) ? 1.0f : 0.0f;\n"
    "}\n";

static const char batch_norm_code[] = //
    "/* Batch norm, with the averages that training ended on. */\n"
    "static void batch_norm(float *x, const float *mean, const float *scale, const float *shift,\n"
    "                       long count)\n"
    "{\n"
    "    for (long i = 0; i < count; i++)\n"
    "        x[i] = (x[i] - mean[i]) * scale[i] + shift[i];\n"
    "}\n";

static const char dense_code[] = //
    "/* to = weight x + bias. Four sums at a time are quicker than one, and round less. */\n"
    "static void dense(float *to, const float *x, const float *weight, const float *bias,\n"
    "                  long inputs, long outputs)\n"
    "{\n"
    "    for (long row = 0; row < outputs; row++, weight += inputs) {\n"
    "        float sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};\n"
    "        long whole = inputs - inputs % 4;\n"
    "        for (long i = 0; i < whole; i += 4) {\n"
    "            sums[0] += weight[i] * x[i];\n"
    "            sums[1] += weight[i + 1] * x[i + 1];\n"
    "            sums[2] += weight[i + 2] * x[i + 2];\n"
    "            sums[3] += weight[i + 3] * x[i + 3];\n"
    "        }\n"
    "        for (long i = whole; i < inputs; i++)\n"
    "            sums[0] += weight[i] * x[i];\n"
    "        to[row] = (sums[0] + sums[1]) + (sums[2] + sums[3]) + bias[row];\n"
    "    }\n"
    "}\n";

static const char largest_code[] = //
    "/* Where the largest is; the first, in a tie. */\n"
    "static long largest(const float *x, long count)\n"
    "{\n"
    "    long best = 0;\n"
    "    for (long i = 1; i < count; i++)\n"
    "        best = x[i] > x[best] ? i : best;\n"
    "    return best;\n"
    "}\n";

static const char best_legal_code[] = //
    "/* Where the largest is among those that the mask allows; the first, in a tie. */\n"
    "static long best_legal(const float *x, const float *mask, long count)\n"
    "{\n"
    "    long best = 0;\n"
    "    for (long i = 1; i < count; i++)\n"
    "        if (mask[i] != 0.0f && (mask[best] == 0.0f || x[i] > x[best]))\n"
    "            best = i;\n"
    "    return best;\n"
    "}\n";

static const char stack_code[] = //
    "/* Gives each pixel of a stack the picture's channels as its newest frame. */\n"
    "static void stack_picture(unsigned char *stack, const float *picture, long pixels,\n"
    "                          long channels, long frames, int is_channels_first)\n"
    "{\n"
    "    for (long pixel = 0; pixel < pixels; pixel++, stack += frames * channels) {\n"
    "        for (long i = frames * channels - 1; i >= channels; i--)\n"
    "            stack[i] = stack[i - channels];\n"
    "        for (long c = 0; c < channels; c++) {\n"
    "            float x = picture[is_channels_first ? c * pixels + pixel : pixel * channels + "
    "c];\n"
    "            stack[c] = (unsigned char)(x > 255.0f ? 255.0f : x > 0.0f ? x : 0.0f);\n"
    "        }\n"
    "    }\n"
    "}\n";

static const char rectified_code[] = //
    "static void rectified_dense(float *to, const float *x, const float *weight, const float "
    "*bias,\n"
    "                            long inputs, long outputs)\n"
    "{\n"
    "    dense(to, x, weight, bias, inputs, outputs);\n"
    "    for (long i = 0; i < outputs; i++)\n"
    "        to[i] = to[i] < 0.0f ? 0.0f : to[i];\n"
    "}\n";

#define CONVOLUTION_BODY(value) \
    "{\n" \
    "    long run = w->size * w->channels;\n" \
    "    for (long y = 0; y + w->size <= w->height; y += w->stride) {\n" \
    "        for (long x = 0; x + w->size <= w->width; x += w->stride, to += w->filters) {\n" \
    "            for (long row = 0; row < w->size; row++) {\n" \
    "                long first = ((y + row) * w->width + x) * w->channels;\n" \
    "                for (long i = 0; i < run; i++)\n" \
    "                    patch[row * run + i] = " value ";\n" \
    "            }\n" \
    "            rectified_dense(to, patch, w->weight, w->bias, w->size * run, w->filters);\n" \
    "        }\n" \
    "    }\n" \
    "}\n"

static const char convolve_bytes_code[] = //
    "/* A dense layer on each patch of an image. Both images are [row][column][channel]. */\n"
    "static void convolve_bytes(float *to, const unsigned char *image, float scale,\n"
    "                           const struct convolution *w, float *patch)\n" //
    CONVOLUTION_BODY("scale * (float)image[first + i]");

static const char convolve_code[] = //
    "static void convolve(float *to, const float *image, const struct convolution *w, float "
    "*patch)\n" //
    CONVOLUTION_BODY("image[first + i]");

static const char sigmoid_code[] = //
    "static float sigmoid(float x)\n"
    "{\n"
    "    return 0.5f + 0.5f * tanhf(0.5f * x);\n"
    "}\n";

static const char gru_code[] = //
    "/* Moves h on, from the input's and the state's shares of the three gates. */\n"
    "static void gru(float *h, const float *input, const float *state, long width)\n"
    "{\n"
    "    for (long i = 0; i < width; i++) {\n"
    "        float reset = sigmoid(input[i] + state[i]);\n"
    "        float keep = sigmoid(input[width + i] + state[width + i]);\n"
    "        float fresh = tanhf(input[2 * width + i] + reset * state[2 * width + i]);\n"
    "        h[i] = fresh + keep * (h[i] - fresh);\n"
    "    }\n"
    "}\n";

static const char lstm_code[] = //
    "/* Moves on h and the c after it, from the input's and the state's shares of the four gates. "
    "*/\n"
    "static void lstm(float *h, const float *input, const float *state, long width)\n"
    "{\n"
    "    float *c = h + width;\n"
    "    for (long i = 0; i < width; i++) {\n"
    "        float admit = sigmoid(input[i] + state[i]);\n"
    "        float keep = sigmoid(input[width + i] + state[width + i]);\n"
    "        float fresh = tanhf(input[2 * width + i] + state[2 * width + i]);\n"
    "        c[i] = keep * c[i] + admit * fresh;\n"
    "        h[i] = sigmoid(input[3 * width + i] + state[3 * width + i]) * tanhf(c[i]);\n"
    "    }\n"
    "}\n";

/* Each comes after those that it calls. */
static const struct {
    const char *name, *code;
} helpers[] = {{"clamp", clamp_code},
               {"standardise", standardise_code},
               {"copy", copy_code},
               {"one_hot", one_hot_code},
               {"batch_norm", batch_norm_code},
               {"dense", dense_code},
               {"largest", largest_code},
               {"best_legal", best_legal_code},
               {"stack_picture", stack_code},
               {"rectified_dense", rectified_code},
               {"convolve_bytes", convolve_bytes_code},
               {"convolve", convolve_code},
               {"sigmoid", sigmoid_code},
               {"gru", gru_code},
               {"lstm", lstm_code}};

static void put_activation(FILE *out, trop_activation activation)
{
    fputs("static void activate(float *x, long count)\n{\n"
          "    for (long i = 0; i < count; i++)\n        x[i] = ",
          out);
    switch (activation) {
    case TROP_RELU:
        fputs("x[i] < 0.0f ? 0.0f : x[i]", out);
        break;
    case TROP_TANH:
        fputs("tanhf(x[i])", out);
        break;
    case TROP_ELU:
        fputs("x[i] < 0.0f ? expf(x[i]) - 1.0f : x[i]", out);
        break;
    case TROP_LEAKY_RELU:
        fprintf(out, "x[i] < 0.0f ? %s * x[i] : x[i]", trop_c_float(TROP_LEAK).text);
        break;
    case TROP_IDENTITY:
        fputs("x[i]", out);
        break;
    }
    fputs(";\n}\n\n", out);
}

static bool calls(const char *code, const char *name)
{
    for (const char *at = strstr(code, name); at; at = strstr(at + 1, name))
        if (at[strlen(name)] == '(' && (at == code || at[-1] != '_'))
            return true;
    return false;
}

void trop_export_helpers(FILE *out, const char *code, trop_activation activation)
{
    bool is_needed[TROP_COUNT(helpers)];
    for (int i = TROP_COUNT(helpers) - 1; i >= 0; i--) {
        is_needed[i] = calls(code, helpers[i].name);
        for (int later = i + 1; later < TROP_COUNT(helpers); later++)
            is_needed[i] |= is_needed[later] && calls(helpers[later].code, helpers[i].name);
    }
    for (int i = 0; i < TROP_COUNT(helpers); i++)
        if (is_needed[i])
            fprintf(out, "%s\n", helpers[i].code);
    if (calls(code, "activate"))
        put_activation(out, activation);
}
