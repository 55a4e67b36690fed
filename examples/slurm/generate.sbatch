#!/bin/bash
# Submit it again after a time limit or a lost node: it keeps the finished sequences.
#SBATCH --nodes=8 --ntasks-per-node=1 --cpus-per-task=32 --time=24:00:00
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" vitreo generate standard --out data/large --sequences 10000
