#!/bin/bash
#SBATCH --job-name=clustering
#SBATCH --array=1-20
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#
# Submit this with `sbatch job_array.sh`, from an environment in which coco-clustering is installed.
# When all 20 tasks have ended, run `coco-clustering report exdata`. If that names a missing batch,
# such as 7, submit it again with `sbatch --array=7 job_array.sh`.

coco-clustering run cma nelder-mead -b 100 --output exdata --batch "$SLURM_ARRAY_TASK_ID/20"
