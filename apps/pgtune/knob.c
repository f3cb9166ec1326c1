#include "knob.h"

#include <math.h>
#include <stdio.h>

static double clamp(double x, double least, double most)
{
    return fmin(fmax(x, least), most);
}

/* A log scale that reaches 0 or below is moved to start at 1. */
static double shift_of(const knob *k)
{
    return k->least > 0 ? 0 : 1 - k->least;
}

static double to_scale(const knob *k, double value)
{
    return k->is_linear ? value : log(value + shift_of(k));
}

double knob_value(const knob *k, float action)
{
    double share = (clamp(action, -1, 1) + 1) / 2;
    if (k->choices)
        return fmin(floor(share * (k->most + 1)), k->most);
    double scaled = (1 - share) * to_scale(k, k->least) + share * to_scale(k, k->most);
    double value = k->is_linear ? scaled : exp(scaled) - shift_of(k);
    value =
        quantity_round((quantity){value * k->unit.value, k->unit.dimension}).value / k->unit.value;
    return clamp(k->is_whole ? round(value) : value, k->least, k->most) + 0.0; /* Never -0. */
}

float knob_action(const knob *k, double value)
{
    if (isnan(value) || k->least == k->most)
        return 0;
    if (k->choices)
        return (float)((2 * value + 1) / (k->most + 1) - 1);
    double low = to_scale(k, k->least), high = to_scale(k, k->most);
    return (float)(2 * (to_scale(k, clamp(value, k->least, k->most)) - low) / (high - low) - 1);
}

trop_numeral knob_text(const knob *k, double value)
{
    trop_numeral out;
    if (!isnan(value) && !k->choices) /* A negative value is a sign, such as -1 for "auto". */
        return quantity_text(value < 0 ? (quantity){value}
                                       : (quantity){value * k->unit.value, k->unit.dimension});
    snprintf(out.text, sizeof out.text, "%s",
             isnan(value) ? k->original_text : k->choices[(int)value]);
    return out;
}

const char *plain_word(const char *word)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (int i = 0; i < TROP_COUNT(words); i++)
        if (trop_same_name(word, words[i]))
            return words[i % 2];
    return word;
}

double knob_parse(const knob *k, const char *text)
{
    for (int i = 0; k->choices && i <= (int)k->most; i++)
        if (trop_same_name(k->choices[i], plain_word(text)))
            return i;
    quantity q;
    if (k->choices || !quantity_parse(text, &q) ||
        (q.dimension != PLAIN && q.dimension != k->unit.dimension))
        return NAN;
    double value = q.dimension == PLAIN ? q.value : q.value / k->unit.value;
    return k->is_whole ? rint(value) : value;
}

setting setting_as_found(void)
{
    setting s;
    for (int i = 0; i < MOST_KNOBS; i++)
        s.values[i] = NAN;
    return s;
}

setting setting_for(const knob_set *knobs, const float *action)
{
    setting s = setting_as_found();
    for (int i = 0; i < knobs->count; i++) {
        double value = knob_value(&knobs->list[i], action[i]);
        if (value != knobs->list[i].original)
            s.values[i] = value;
    }
    return s;
}
