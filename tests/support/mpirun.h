#pragma once

#include <string>

namespace vitreo {

/// Starts two ranks that talk through shared memory alone.
inline const std::string kTwoRanks =
    "mpirun -n 2 --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl ^tcp,openib,ofi,uct "
    "--mca plm_rsh_agent false";

}  // namespace vitreo
