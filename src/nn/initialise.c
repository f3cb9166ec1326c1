#include "nn/initialise.h"

void trop_fill_uniform(float *values, size_t count, int inputs, trop_random *random)
{
    double bound = 1 / sqrt(inputs);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)trop_random_uniform(random, -bound, bound);
}

static float dot(const float *a, const float *b, size_t length)
{
    float parts[4] = {0};
    size_t i = 0;
    for (; i + 4 <= length; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            parts[lane] += a[i + lane] * b[i + lane];
    for (; i < length; i++)
        parts[0] += a[i] * b[i];
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

/* Gram and Schmidt's process, on Gaussian vectors. */
void trop_fill_orthogonal(float *matrix, int rows, int cols, float gain, float *work,
                          trop_random *random)
{
    size_t count = TROP_MIN(rows, cols), length = TROP_MAX(rows, cols);
    for (size_t v = 0; v < count; v++) {
        float *vector = work + v * length;
        for (size_t i = 0; i < length; i++)
            vector[i] = trop_random_normal(random);
        for (const float *earlier = work; earlier < vector; earlier += length) {
            float overlap = dot(vector, earlier, length);
            for (size_t i = 0; i < length; i++)
                vector[i] -= overlap * earlier[i];
        }
        float norm = fmaxf(sqrtf(dot(vector, vector, length)), 1e-20F);
        for (size_t i = 0; i < length; i++) {
            vector[i] /= norm;
            matrix[rows <= cols ? v * cols + i : i * cols + v] = gain * vector[i];
        }
    }
}
