#pragma once

#include "app/runs/run.h"
#include "app/sources/trained_set.h"

// What a run records about the data that it was trained on and the data that it held out.
namespace vitreo {

/// The entry of `Run::held_out` for part of a stored source.
Json describe_held_out(const DatasetSubset& subset, const fs::path& run_directory);

/// Opens an entry of `Run::held_out`. Its dataset may have grown, or have moved together with the run.
DatasetSubset open_held_out(const Run& run, const Json& origin);

/// Restricts a dataset to the sequences that the run held out. It is an InputError if it does not have them all.
void restrict_to_held_out(const Run& run, DatasetSubset& subset);

/// Whether `subset` is a dataset that the run was trained on and that is no longer where the run looks for it.
bool is_moved_dataset(const Run& run, const DatasetSubset& subset);

/// Records the eye ids in `run`, and writes the fingerprints into its directory. Call it before `Run::write`.
void write_trained_set(const TrainedSet& trained_set, Run& run);

/// For a run of an earlier release, the fingerprints are computed from those of its datasets that can still be found.
TrainedSet read_trained_set(const Run& run);

}  // namespace vitreo
