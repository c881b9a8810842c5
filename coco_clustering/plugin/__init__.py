"""Teaching cocoex and cocopp about the suite."""
