"""Finding an optimum, proving it, and checking the proof."""
