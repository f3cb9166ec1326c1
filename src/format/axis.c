#include "format/axis.h"

#include <math.h>

/* Beyond these, arithmetic on a range would overflow or lose it. */
#define LARGEST 1e300
#define NARROWEST 1e-15

static double held(double value)
{
    return fmin(fmax(value, -LARGEST), LARGEST);
}

static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    if (least <= power)
        return power;
    if (least <= 2 * power)
        return 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

trop_axis trop_axis_fit(double low, double high, int most_steps, bool is_padded)
{
    low = held(low);
    high = held(high);
    double size = fmax(fabs(low), fabs(high)), margin = is_padded ? 0.04 * (high - low) : 0;
    if (high - low <= fmax(1e-9 * size, NARROWEST))
        margin = size > NARROWEST ? 0.1 * size : 1;

    trop_axis axis = {.low = low - margin, .high = high + margin};
    axis.step = round_step((axis.high - axis.low) / most_steps);
    /* Data that nearly reaches a tick, as steps nearly start at 0, takes the axis to it. */
    const double reach = 0.25;
    axis.first_tick = ceil(axis.low / axis.step - reach);
    double last_tick = floor(axis.high / axis.step + reach);
    axis.ticks = (int)(last_tick - axis.first_tick) + 1;
    axis.low = fmin(axis.low, axis.first_tick * axis.step);
    axis.high = fmax(axis.high, last_tick * axis.step);
    return axis;
}

double trop_axis_tick(const trop_axis *axis, int i)
{
    return (axis->first_tick + i) * axis->step;
}

/* Shortest text without the noise of arithmetic, which makes 3 * 0.1 0.30000000000000004. */
static trop_numeral tidy_text(double value, double step)
{
    /* A step is a whole number of these, so the tick is digits and an exponent. */
    int exponent = (int)floor(log10(step) + 0.1);
    trop_numeral exact = {""};
    trop_append(exact.text, sizeof exact.text, "%llde%d", llround(value / pow(10, exponent)),
                exponent);
    trop_parse_number(exact.text, &value);
    return trop_double_text(value);
}

trop_numeral trop_axis_label(const trop_axis *axis, int i)
{
    static const struct {
        double least, unit;
        const char *suffix;
    } scales[] = {
        {1e15, 1, ""}, {1e12, 1e12, "T"}, {1e9, 1e9, "G"}, {1e6, 1e6, "M"}, {5e3, 1e3, "k"}};

    double value = trop_axis_tick(axis, i), size = fmax(fabs(axis->low), fabs(axis->high));
    for (int s = 0; s < TROP_COUNT(scales); s++) {
        double unit = scales[s].unit;
        if (size >= scales[s].least && fabs(value) >= unit && axis->step >= unit / 100) {
            trop_numeral label = tidy_text(value / unit, axis->step / unit);
            trop_append(label.text, sizeof label.text, "%s", scales[s].suffix);
            return label;
        }
    }
    return tidy_text(value, axis->step);
}

double trop_axis_fraction(const trop_axis *axis, double value)
{
    return (held(value) - axis->low) / (axis->high - axis->low);
}
