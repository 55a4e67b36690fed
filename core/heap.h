#pragma once

namespace vitreo {

/// Each training step frees and wants again the same large blocks, and handing them back to the system every time
/// costs a quarter of the step. This keeps them.
void keep_freed_memory();

/// Gaps in the heap would then pile up over a long job. Call this after each of its steps; now and then, it hands
/// them back.
void tidy_heap();

}  // namespace vitreo
