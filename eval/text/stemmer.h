#pragma once

#include <string>

namespace vitreo {

/// Porter's (1980) stem of a lower-case word, with the departures that NLTK makes by default.
std::string porter_stem(std::string word);

}  // namespace vitreo
