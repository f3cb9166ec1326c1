#include "format/svg.h"

#include <math.h>
#include <stdint.h>

/* Bytes in the character that starts text, or 0 unless it is printable and XML allows it. */
static int character_bytes(const char *text)
{
    static const uint32_t least[] = {0, 0x20, 0xA0, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= least[1] && bytes[0] != 0x7F;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;

    int count = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> count);
    for (int i = 1; i < count; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool is_reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
    return code >= least[count] && code <= 0x10FFFF && !is_reserved ? count : 0;
}

static const char *after_character(const char *text)
{
    int bytes = character_bytes(text);
    return text + (bytes > 0 ? bytes : 1);
}

int trop_svg_text_length(const char *text, int most)
{
    int length = 0;
    for (; *text && length < most; text = after_character(text))
        length++;
    return length;
}

void trop_svg_put_text(FILE *out, const char *text, int most)
{
    for (int length = 1; *text; text = after_character(text), length++) {
        if (length == most && *after_character(text)) {
            fputs("\u2026", out);
            return;
        }
        if (character_bytes(text) == 0)
            fputs("\uFFFD", out);
        else if (*text == '&' || *text == '<' || *text == '>')
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)character_bytes(text), out);
    }
}

trop_numeral trop_svg_number(double pixels)
{
    return trop_float_text((float)(round(10 * pixels) / 10));
}
