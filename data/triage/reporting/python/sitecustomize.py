"""Has unittest write a JUnit report, and each pytest write its own. Runs in the project's Python, which may be old."""

# ruff: noqa: PTH118, PTH120
# Importing pathlib would slow every start of Python.
import importlib
import os
import sys
from importlib.machinery import PathFinder

HERE = os.path.dirname(__file__)
#: Set while tests run. A runner that a test starts is that test's business.
INSIDE = ("BAKEOFF_REPORTING", "PYTEST_CURRENT_TEST")


def nested():
    return any(name in os.environ for name in INSIDE)


def name_of(test):
    name = getattr(test, "test_case", test).id()
    # A module that did not load, and a fixture that failed, as in `setUpClass (module.Class)`.
    return name.split("._FailedTest.")[-1].split(" (")[-1].rstrip(")")


def write(result, passed):
    from xml.etree import ElementTree

    suite = ElementTree.Element("testsuite")
    failed = [test for test, _ in result.failures + result.errors] + list(result.unexpectedSuccesses)
    skipped = [test for test, _ in result.skipped + result.expectedFailures if not hasattr(test, "test_case")]
    for tag, tests in (("failure", failed), ("skipped", skipped), ("passed", passed)):
        for test in tests:
            ElementTree.SubElement(ElementTree.SubElement(suite, "testcase", name=name_of(test)), tag)
    ElementTree.ElementTree(suite).write(os.path.join(HERE, "..", "unittest-" + os.urandom(8).hex() + ".xml"))


def report_from(runner):
    run, add_success, passed = runner.TextTestRunner.run, runner.TextTestResult.addSuccess, []

    def reporting(self, test):
        if nested():
            count = len(passed)
            try:
                return run(self, test)
            finally:
                del passed[count:]
        os.environ[INSIDE[0]] = "1"
        del passed[:]
        try:
            result = run(self, test)
        finally:
            os.environ.pop(INSIDE[0], None)
        write(result, passed)
        return result

    def noting(self, test):
        passed.append(test)
        add_success(self, test)

    runner.TextTestRunner.run, runner.TextTestResult.addSuccess = reporting, noting


class WhenImported:
    """Importing unittest here would slow every start, and change what a program finds in sys.modules."""

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), report_from(module))
        return spec


os.environ["BAKEOFF_PYTEST_SUFFIX"] = ".nested" if nested() else os.urandom(8).hex() + ".xml"
sys.meta_path.insert(0, WhenImported())

# The system or the project may have a module of this name too.
sys.path[:] = [entry for entry in sys.path if entry != HERE]
if PathFinder.find_spec(__name__):
    del sys.modules[__name__]
    importlib.import_module(__name__)
