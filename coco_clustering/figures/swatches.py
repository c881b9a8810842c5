"""A solver's line and marker as a small SVG, for a page."""

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from coco_clustering.figures.styles import Style


def swatch(style: Style) -> str:
    line = style.line
    width = line["linewidth"] * 1.3
    dashes = "none"
    if not isinstance(line.get("linestyle", "-"), str):
        _, lengths = line["linestyle"]
        dashes = " ".join(f"{length * width:.1f}" for length in lengths)
    shapes = f'<path d="M-15 0H15" stroke-width="{width:.1f}" stroke-dasharray="{dashes}"/>'
    if "marker" in line:
        marker = MarkerStyle(line["marker"])
        size = line["markersize"] * 1.7
        scaled = marker.get_transform() + Affine2D().scale(size, -size)
        (outline,) = marker.get_path().to_polygons(scaled)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(outline))
        shapes += f'<polygon points="{points}" stroke-width="1.3"/>'
    return (
        f'<svg class="swatch" viewBox="-15 -7 30 14" fill="none" stroke="{style.colour}" '
        f'aria-hidden="true">{shapes}</svg>'
    )
