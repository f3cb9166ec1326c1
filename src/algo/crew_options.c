#include "algo/crew_options.h"

#define TROP_OPTIONS_STRUCT trop_crew_options
static const trop_option_group group = TROP_OPTION_GROUP(TROP_REPLAY_CREW_OPTIONS);

trop_crew_options trop_crew_options_of(const trop_settings *settings)
{
    trop_crew_options options;
    trop_settings_read(settings, &group, &options);
    return options;
}
