#include "data/layout.h"

static trop_column add_column(trop_layout *layout, const char *name, trop_dtype dtype, int size)
{
    trop_column column = {name, dtype, size, layout->row_bytes, size * trop_dtype_bytes(dtype)};
    layout->row_bytes += column.bytes;
    return column;
}

trop_layout trop_layout_for(trop_percept_shape percept, int action_size, int state_size,
                            trop_row_use use)
{
    trop_layout layout = {.percept = percept};
    layout.observation =
        add_column(&layout, "observation", TROP_F32,
                   use == TROP_FOR_ROLLOUT ? trop_percept_size(percept) : percept.frame_size);
    layout.action = add_column(&layout, "action", TROP_F32, action_size);
    layout.reward = add_column(&layout, "reward", TROP_F32, 1);
    layout.log_prob = add_column(&layout, "log_prob", TROP_F32, use != TROP_FOR_REPLAY);
    layout.state = add_column(&layout, "state", TROP_F32, state_size);
    layout.kind = add_column(&layout, "kind", TROP_U8, 1);
    return layout;
}

bool trop_continues_row(const trop_layout *layout, uint8_t *last_row, const void *observation)
{
    if (trop_kind_of(layout, last_row) != TROP_ROW_OPEN)
        return false;
    if (memcmp(last_row + layout->observation.offset, observation, layout->observation.bytes) == 0)
        return true;
    last_row[layout->kind.offset] = TROP_ROW_TRUNCATED;
    return false;
}
