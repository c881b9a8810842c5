"""The ways in which users compile the two files."""

import re
import shutil
import sys
from pathlib import Path

import cocoex
import pytest
from helpers import execute, program, records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's tools")
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]
# The bi-objective functions, those for files, and the helpers that are not in COCO's header.
LEFT_OUT = re.compile(
    r"archive|biobj|^coco_remove_|^coco_sample_|^coco_get_|boundary_handling|optional_update"
)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("language", ["c89", "c99", "c++17"])
def test_no_warnings(pair, compiler, language):
    kind = "c++" if "++" in language else "c"
    flags = [*STRICT, f"-std={language}", "-Wno-overlength-strings"]  # a user's paths may be long
    shutil.copy(pair / "coco.c", "coco.c")  # some projects keep coco.h in another folder
    execute([program(compiler), *flags, "-x", kind, "-c", "coco.c"])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-ffinite-math-only"])
def test_fast_math_is_refused_with_a_remedy(pair, compiler, flag):
    command = [program(compiler), flag, "-E", pair / "coco.c", "-o", "out"]
    assert "For coco.c alone, add -fno-fast-math" in execute(command, status=1).stderr
    execute([*command, "-fno-fast-math"])


MACROS = r"""
#include <stdio.h>

static double values[] = {NAN, INFINITY, -INFINITY, DBL_MAX};

int main(void)
{
    int i = 0, j = 0;
    while (COCO_LIKELY(i < 4) && !COCO_UNLIKELY(i != j))
        printf("%d%d ", isnan(values[i++]) != 0, isinf(values[j++]) != 0);
    printf("%g %g %g", values[1], NAN_FOR_LOGGING, INFINITY_FOR_LOGGING);
    return 0;
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("language", "included"), [("c89", "coco.h"), ("c89", "coco.c"), ("c++17", "coco.h")]
)
def test_it_has_the_macros_of_cocos_header(pair, compiler, language, included):
    kind = "c++" if "++" in language else "c"
    Path("main.c").write_text(f'#include "{included}"{MACROS}')
    flags = [*STRICT, f"-std={language}", "-Wno-overlength-strings", f"-I{pair}"]
    execute([program(compiler), *flags, "-x", kind, "main.c", "-lm"])
    assert execute(["./a.out"]).stdout == "10 01 01 00 inf 2e+21 3e+21"


@pytest.mark.slow
def test_the_cpp_program_builds_with_clang_as_on_macos(build):
    execute([build("threads.cpp", "-pthread", compiler="clang++")])
    assert [record.evaluations for record in records("exdata/c")] == [2000] * 4


def test_another_header_is_refused(pair):
    shutil.copy(pair / "coco.c", "coco.c")
    header = (pair / "coco.h").read_text()
    Path("coco.h").write_text(re.sub(r"(COCO_CLUSTERING_H 0x)\w+", r"\g<1>1", header))
    done = execute([program("gcc"), "-include", "coco.h", "-E", "coco.c"], status=1)
    assert "needs the coco.h" in done.stderr


def exported(*arguments):
    lines = execute(["nm", "--defined-only", "--extern-only", *arguments]).stdout.splitlines()
    return {line.split()[-1] for line in lines}


def test_it_has_the_functions_of_cocos_library(pair):
    execute([program("clang"), "-x", "c++", "-c", pair / "coco.c"])
    theirs = exported("--dynamic", cocoex.interface.__file__)
    wanted = {name for name in theirs if name.startswith("coco_") and not LEFT_OUT.search(name)}
    assert len(wanted) > 50 and wanted <= exported("coco.o")


def names_outside_functions(source):
    clang = [program("clang"), "-D_DEFAULT_SOURCE", source]
    macros = re.findall(r"(?m)^#define (\w+)", execute([*clang, "-E", "-dM"]).stdout)
    tree = execute([*clang, "-fsyntax-only", "-Xclang", "-ast-dump"]).stdout
    declared = re.findall(r"(?m)^[|`]-(?:Function|Var|Typedef)Decl [^']* (\w+) '", tree)
    return {name for name in [*macros, *declared] if not name.startswith("_")}


def test_a_wrapper_that_includes_coco_c_meets_no_name_of_ours_without_coco_in_it(pair):
    # The headers of the vector instructions are large, and their names all start with "_".
    Path("immintrin.h").write_text("#define _mm256_min_pd(a, b) a\n#define _mm256_sqrt_pd(a) a\n")
    text = (pair / "coco.c").read_text().replace("<immintrin.h>", '"immintrin.h"')
    Path("coco.c").write_text(text)
    headers = re.findall(r"(?m)^#include (<.*>)", text)
    if "aarch64" not in execute([program("clang"), "-dumpmachine"]).stdout:
        headers.remove("<arm_neon.h>")
    includes = [f"#if __has_include({name})\n#include {name}\n#endif\n" for name in headers]
    Path("system.c").write_text("".join(includes))
    ours = names_outside_functions("coco.c") - names_outside_functions("system.c")
    assert {"coco_private_Points", "coco_private_LANES", "coco_suite"} <= ours
    others = {name for name in ours if not name.lower().startswith(("coco_", "depreciated_coco_"))}
    cocos = {"bbob_problem_best_parameter_print", "NAN_FOR_LOGGING", "INFINITY_FOR_LOGGING"}
    assert others == cocos | {"environ"}  # which is POSIX's


def run_hosted(pair, *flags):
    hosted = Path(__file__).with_name("hosted.c")
    execute([program("clang"), *STRICT, "-std=c99", *flags, "-I.", f"-I{pair}", hosted, "-lm"])
    printed = execute(["./a.out"]).stdout
    statuses = {record.instance: record.status for record in records("exdata/c")}
    assert statuses == {1: "complete", 2: "interrupted"}
    return printed


def test_in_a_mex_file_an_error_goes_back_to_the_prompt(pair):
    Path("mex.h").write_text(
        "void mexLock(void); int mexPrintf(const char *, ...);"
        "void mexErrMsgIdAndTxt(const char *, const char *, ...);\n"
    )
    printed = run_hosted(pair)
    assert printed.startswith("locked\ncoco:error: Unknown suite '%s%n'")
    assert "COCO WARNING: Unknown option 'unknown_key'" in printed


def test_in_java_a_trial_that_is_open_at_exit_is_not_complete(pair):
    Path("jni.h").write_text("#define JNIEXPORT\n")
    run_hosted(pair, "-DJAVA")
