"""From folders, archives and baselines to one immutable set of trials."""
