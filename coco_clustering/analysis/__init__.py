"""Pure functions from trials to data frames.

These modules import only `scipy`, which loads `scipy.stats` when it is first used. A report can
then begin to draw during that half second.
"""
