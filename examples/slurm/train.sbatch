#!/bin/bash
# One rank for each GPU. The recipe's batches are shared out among them.
#SBATCH --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 --cpus-per-task=8 --time=24:00:00
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" vitreo train paper --data data/large --out runs/large
