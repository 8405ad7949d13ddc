"""Each of the project's own checkers accepts a good tree, and names what is planted in it."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class CheckerTest(unittest.TestCase):
    def setUp(self):
        self.tree = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.tree)

    def write(self, name, text):
        path = self.tree / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def check(self, text, name=None):
        name = name or self.subject
        self.write(name, text)
        command = [sys.executable, ROOT / "scripts/checks" / self.checker[0], *self.checker[1:]]
        return subprocess.run([*command, name], cwd=self.tree, text=True, capture_output=True)

    def accepts(self, text, name=None):
        result = self.check(text, name)
        self.assertEqual(result.returncode, 0, result.stderr)

    def refuses(self, text, cause, name=None):
        result = self.check(text, name)
        self.assertEqual(result.returncode, 1)
        self.assertIn(cause, result.stdout + result.stderr)


class Includes(CheckerTest):
    checker = ["includes.py"]
    subject = "src/gate/plan.c"

    def test_a_folder_may_use_what_its_dependencies_use(self):
        self.write("src/base/heap.h", "")
        self.accepts('#include "base/heap.h"\n#include "atlasgate/gate.h"\n#include <string.h>\n')

    def test_another_folder_is_refused_however_it_is_spelled(self):
        self.write("src/layout/layout.h", "")
        for spelling in ('"layout/layout.h"', "<layout/layout.h>", '"../layout/layout.h"'):
            self.refuses(f"\n# include {spelling}\n", "plan.c:2: src/gate may not include")

    def test_liburcu_stays_in_sync(self):
        self.accepts("#include <urcu/urcu-bp.h>\n", "src/sync/rcu.c")
        self.refuses("#include <urcu/urcu-bp.h>\n", "may not include urcu/urcu-bp.h")

    def test_a_new_folder_needs_a_row(self):
        self.refuses("", "not in the table", "src/extra/extra.c")


class LibraryTest(CheckerTest):
    """The sources that were written are a library's, but for those in src/cli."""

    subject = "src/gate/plan.c"

    def entry(self, source):
        target = "atlasgate" if source.parent.name == "cli" else "libatlasgate.so.1.0.0"
        output = f"src/{target}.p/{source.name}.o"
        command = f"cc -I../src -O2 -MD -MQ {output} -MF {output}.d -o {output} -c {source}"
        build = str(self.tree / "build")
        return {"directory": build, "command": command, "file": str(source), "output": output}

    def check(self, text, name=None):
        self.write(name or self.subject, text)
        entries = [self.entry(source) for source in self.tree.glob("src/**/*.c")]
        self.write("build/compile_commands.json", json.dumps(entries))
        return super().check(text, name)


class Calls(LibraryTest):
    checker = ["calls.py", "build"]

    def caller(self, name, callee):
        return f"void {callee}(void);\nvoid {name}(void) {{ {callee}(); }}\n"

    def test_a_build_without_libraries_fails(self):
        self.refuses("", "builds no library", "src/cli/main.c")

    def test_a_source_that_does_not_compile_fails(self):
        self.refuses("int broken(", "error")

    def test_a_ring_of_two_is_found(self):
        self.write("src/gate/pages.c", self.caller("pages", "plan"))
        self.accepts("void plan(void) {}\n")
        self.refuses(self.caller("plan", "pages"), "plan.c calls src/gate/pages.c: pages")

    def test_a_longer_ring_is_found_across_folders_and_through_an_address(self):
        self.write("src/mapping/tree.c", self.caller("tree", "heap"))
        self.write("src/base/heap.c", self.caller("heap", "plan"))
        plan = "void tree(void);\nvoid (*hook)(void) = tree;\nvoid plan(void) {}\n"
        self.refuses(plan, "tree.c calls src/base/heap.c: heap")

    def test_a_call_that_is_optimized_away_still_counts(self):
        self.refuses("#include <stdlib.h>\nvoid f(void) { free(malloc(1)); }\n", "calls malloc")

    def test_only_platform_calls_the_system(self):
        call = "#include <sched.h>\nvoid yield(void) { sched_yield(); }\n"
        self.accepts(call, "src/platform/thread.c")
        self.accepts(call, "src/cli/main.c")
        self.accepts("#include <string.h>\nsize_t f(char *s) { return strlen(s); }\n")
        self.refuses(call, "plan.c calls sched_yield")

    def test_an_inline_function_of_platform_excuses_only_its_own_call(self):
        inline = "#include <sched.h>\nstatic inline void yield(void) { sched_yield(); }\n"
        self.write("src/platform/thread.h", inline)
        self.accepts('#include "platform/thread.h"\nvoid f(void) { yield(); /* sched_yield */ }\n')
        self.refuses("#include <sched.h>\nvoid f(void) { sched_yield(); }\n", "calls sched_yield")
        self.write("src/gate/own.h", inline)
        self.refuses('#include "gate/own.h"\nvoid f(void) { yield(); }\n', "calls sched_yield")

    def test_liburcu_is_called_only_from_sync(self):
        self.accepts(self.caller("enter", "urcu_bp_read_lock"), "src/sync/rcu.c")
        self.refuses(self.caller("plan", "urcu_bp_read_lock"), "calls urcu_bp_read_lock")


class Extensions(LibraryTest):
    checker = ["extensions.py", "build"]

    def test_standard_names_comments_and_strings_pass(self):
        self.accepts('/* __builtin_trap */\nconst char *name = __FILE__ "__attribute__";\n')

    def test_a_named_extension_is_found_outside_platform(self):
        self.write(self.subject, "int plan;\n")
        for line in ("int f(int a) { return __builtin_ctz(a); }", "__attribute__((used)) int a;",
                     "#pragma once", "#include <emmintrin.h>"):
            self.accepts(f"{line}\n", "src/platform/compiler.h")
            self.refuses(f"/*\n*/\n{line}\n", "plan.h:3: ", "src/gate/plan.h")
            self.write("src/gate/plan.h", "")

    def test_an_extension_without_a_name_is_found(self):
        self.refuses("int ones[4] = {[0 ... 3] = 1};\n", "error")

    def test_a_missing_fallback_is_found(self):
        self.write("src/platform/compiler.h", "#ifndef AG_STANDARD_C\n#define ONE 1\n#endif\n")
        self.refuses('#include "platform/compiler.h"\nint one = ONE;\n', "ONE")


class Headers(CheckerTest):
    checker = ["headers.py"]
    subject = "public.h"

    def test_a_plain_header_passes(self):
        self.accepts("#include <stdint.h>\nuint32_t count(void);\n")

    def test_a_missing_include_is_found(self):
        self.refuses("uint32_t count(void);\n", "uint32_t")

    def test_c11_is_found(self):
        self.refuses('_Static_assert(1, "");\n', "-std=c99")

    def test_a_cpp_keyword_is_found(self):
        self.refuses("void set(int new);\n", "-std=c++11")

    def test_padding_is_found(self):
        self.refuses("#pragma once\nstruct s { char a; int b; };\n", "padding")

    def test_a_dependency_is_found(self):
        self.refuses("#include <ck_cc.h>\n", "brings in")


class DocCode(CheckerTest):
    checker = ["doc_code.py"]
    subject = "page.md"

    def setUp(self):
        super().setUp()
        self.write("docs/examples/steps.c", "{\n    one();\n    two();\n\n    three();\n}\n")

    def test_excerpts_whole_units_and_other_languages_pass(self):
        self.accepts("```c\ntwo();\nthree();\n```\n```c\none();\n/* ... */\nthree();\n```\n")
        self.accepts('```c\nint greet(void) { return puts("hi"); }\n```\n```sh\nls -l\n```\n')

    def test_an_excerpt_that_has_drifted_is_found(self):
        for block in ("one();\nthree();", "three();\n/* ... */\none();", "ree();"):
            self.refuses(f"Text\n```c\n{block}\n```\n", "page.md:2: the block is no excerpt")

    def test_a_call_that_does_not_exist_is_found(self):
        self.refuses("```cpp\nint f() { return ag_gone(); }\n```\n", "ag_gone")

    def test_a_block_cannot_hide_by_having_no_language(self):
        self.refuses("```\nbroken(\n```\n", "does not name its language")


class Tidy(CheckerTest):
    checker = ["tidy.py", "."]
    subject = "unit.c"

    def test_a_finding_fails_with_the_projects_configuration(self):
        self.write("compile_commands.json", "[]")
        shutil.copy(ROOT / ".clang-tidy", self.tree)
        self.accepts("int get(const int *p) { return p ? *p : 0; }\n")
        self.refuses("int get(const int *p) { return p ? 0 : *p; }\n", "NullDereference")

    def test_a_source_for_windows_is_read_as_on_windows(self):
        self.subject = "unit_windows.c"
        self.write("compile_commands.json", "[]")
        shutil.copy(ROOT / ".clang-tidy", self.tree)
        code = "#ifdef _WIN32\n#include <windows.h>\nDWORD get(DWORD *p) { return %s; }\n#endif\n"
        self.accepts(code % "p ? *p : 0")
        self.refuses(code % "p ? 0 : *p", "NullDereference")


class CountTests(CheckerTest):
    checker = ["count_tests.py"]
    subject = "testlog.json"
    good_case = "[ RUN      ] a\n[       OK ] a\n"

    def log(self, result, output):
        return json.dumps({"result": result, "stdout": output}) + "\n"

    def test_cases_are_counted_and_other_programs_count_once(self):
        log = self.log("OK", self.good_case * 2) + self.log("OK", "") + self.log("SKIP", "")
        self.assertEqual(self.check(log).stdout, "3 passed, 0 failed, 1 skipped\n")

    def test_failed_cases_are_counted(self):
        bad_case = "[ RUN      ] b\n[  FAILED  ] b\n"
        self.refuses(self.log("FAIL", self.good_case + bad_case * 2), "1 passed, 2 failed")

    def test_a_sanitizer_report_after_the_last_case_fails(self):
        self.refuses(self.log("FAIL", self.good_case), "1 passed, 1 failed")

    def test_no_tests_at_all_fails(self):
        self.refuses("", "0 passed")
