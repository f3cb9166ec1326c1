/* Text and numbers inside an SVG document. */
#ifndef TROP_FORMAT_SVG_H
#define TROP_FORMAT_SVG_H

#include <stdio.h>

#include "base/text.h"

/* Writes any bytes as the text of an element: markup is escaped, and control characters and
 * broken UTF-8 become U+FFFD. Text of more than `most` characters ends in an ellipsis. */
void trop_svg_put_text(FILE *out, const char *text, int most);

/* How many characters that writes. */
int trop_svg_text_length(const char *text, int most);

/* A coordinate, to a tenth of a pixel. */
trop_numeral trop_svg_number(double pixels);

#endif
