"""The options and settings of cocopp's that count on clustering results. All others are refused.

One that only some figures or tables obeyed would make them disagree, or make a title false.
"""

from collections.abc import Iterable

from cocopp import genericsettings

from coco_clustering.errors import InputError

OPTIONS = (
    *("-o", "--output-dir", "--input-path", "-v", "--verbose", "--no-interactive"),
    *("--expensive", "--runlength-based", "--in-a-hurry", "--include-single", "--conv"),
    *("--tab-only", "--fig-only", "--rld-only", "--los-only", "--no-rld-single-fcts"),
    *("--parameter-sweep", "--parameter-sweep-colormaps", "--no-svg", "--include-fonts"),
    "--noise-free",  # as all our problems are
)
SETTINGS = (
    # What is made, and where.
    *("isFig", "isTab", "isRLDistr", "isRldOnSingleFcts", "isLogLoss", "isScatter", "isConv"),
    *("isNoiseFree", "background", "outputdir", "interactive_mode", "verbose", "warning_level"),
    # The targets, and how many restarts are simulated.
    *("isExpensive", "runlength_based_targets", "target_runlength"),
    *("target_runlengths_in_scaling_figs", "target_runlengths_in_single_rldistr"),
    *("target_runlengths_pprldmany", "target_runlengths_ppscatter"),
    "in_a_hurry",
    # How the figures look.
    *("figure_file_formats", "figsize", "xlimit_pprldmany", "xlimit_expensive"),
    *("maxevals_fix_display", "line_styles", "line_style_mapping", "marker_size_multiplier"),
    *("background_default_style", "reference_algorithm_styles", "dim_related_markers"),
    *("parameter_sweep", "parameter_sweep_colormaps", "parameter_sweep_sort"),
    *("sequential_colormaps", "minmax_algorithm_fontsize", "minor_grid_alpha_in_pprldmany"),
    *("rcaxes", "rctick", "rcfont", "rclegend", "scaling_figures_with_boxes"),
    # To change one of these is to ask for what we always do.
    *("balance_instances", "scaling_plots_with_axis_labels"),
    "foreground_algorithm_list",  # cocopp's own memory of its last call
)


def require_honoured(options: Iterable[str]) -> None:
    refused = [option for option in options if option not in OPTIONS]
    # Each call of cocopp, also on bbob, overwrites this with what it works out from `in_a_hurry`.
    overwritten = 10 + 990 / (1 + 10 * max(0, genericsettings.in_a_hurry))
    for name, usual in vars(genericsettings.default_settings).items():
        is_checked = not name.startswith("_") and name not in SETTINGS
        if name == "simulated_runlength_bootstrap_sample_size":
            is_checked = getattr(genericsettings, name) not in (usual, overwritten)
        if is_checked and repr(getattr(genericsettings, name)) != repr(usual):
            refused.append(f"genericsettings.{name}")
    if refused:
        raise InputError(
            f"On clustering results, cocopp cannot honour {', '.join(refused)}. Leave that at its "
            "default. To choose solvers, problems or a budget, use `coco-clustering report "
            "--cocopp` with --solvers, --datasets, --k or --budget-multiplier."
        )
