"""cocoex's protocol for the clustering problems, and the result folder."""
