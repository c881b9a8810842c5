"""An experiment as it is written for COCO, with the suite's name changed and one line added."""

import cocoex
import scipy.optimize

import coco_clustering

coco_clustering.register()

suite = cocoex.Suite("clustering", "", "instance_indices: 1-3")
observer = cocoex.Observer("clustering", "result_folder: nelder-mead")
repeater = cocoex.ExperimentRepeater(50)  # evaluations per dimension
while not repeater.done():
    for problem in suite:
        if not repeater.done(problem):
            problem.observe_with(observer)
            start = repeater.initial_solution_proposal(problem)
            scipy.optimize.fmin(problem, start, maxfun=50 * problem.dimension, disp=False)
            repeater.track(problem)

print(f"For the report, run: coco-clustering report {observer.result_folder}")
