#!/bin/bash
# Each rank takes whole runs.
#SBATCH --ntasks=12 --cpus-per-task=2 --time=2:00:00
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" vitreo sweep randomization --out sweeps/randomization
