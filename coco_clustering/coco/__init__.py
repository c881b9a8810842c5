"""cocoex's protocol: `Suite`, `Problem` and `Observer`."""
