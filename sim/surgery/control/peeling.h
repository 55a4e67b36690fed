#pragma once

#include "sim/surgery/control/hand.h"

namespace vitreo {

/// Peels a membrane, watching what happens, until the surgeon is content with it or the shot is over.
void peel(Hand& hand, Membrane membrane);

/// Holds the forceps over the macula and looks, toying with the jaws.
void inspect(Hand& hand, float seconds);

}  // namespace vitreo
