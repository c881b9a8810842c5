"""What users get: `Results`, and the site with its LaTeX and CSV. It computes nothing."""
