"""Builds the C kernel. Everything else about the package is in setup.cfg."""

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildKernel(build_ext):
    def build_extension(self, ext):
        # A fused multiply-add rounds differently, and f has to be the same everywhere.
        msvc = self.compiler.compiler_type == "msvc"
        ext.extra_compile_args = ["/fp:strict"] if msvc else ["-O3", "-ffp-contract=off"]
        super().build_extension(ext)


setup(
    cmdclass={"build_ext": BuildKernel},
    ext_modules=[
        Extension(
            "coco_clustering.problems._kernel",
            sources=["coco_clustering/problems/_kernel.c"],
            depends=[
                "coco_clustering/problems/arithmetic.h",
                "coco_clustering/problems/assignment.h",
            ],
            optional=True,  # without a compiler, the NumPy version runs
        )
    ],
)
