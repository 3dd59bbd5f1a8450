// Loaded into every Node process. Has Jest, Vitest and Mocha write a JUnit report, and is the reporter for two of them.
const fs = require("fs");
const path = require("path");

const report = (runner) => path.join(__dirname, `${runner}-${process.pid}-${Date.now()}.xml`);
const program = fs.existsSync(process.argv[1] || "") ? fs.realpathSync(process.argv[1]) : "";

function write(runner, tests) {
  const text = (name) => name.replace(/[\0-\x1f\ufffe\uffff]/g, " ").replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const tags = { failed: "<failure/>", passed: "" };
  const cases = tests.map(([name, how]) => `<testcase name="${text(name)}">${how in tags ? tags[how] : "<skipped/>"}</testcase>`);
  fs.writeFileSync(report(runner), `<testsuite>${cases.join("\n")}</testsuite>`);
}

function fromJest(config) {
  return {
    onRunComplete(_contexts, { testResults }) {
      const tests = [];
      for (const result of testResults) {
        const file = path.relative(config.rootDir, result.testFilePath);
        if (result.testExecError) tests.push([file, "failed"]);
        for (const test of result.testResults) {
          // `test.failing` passes when its body fails.
          const how = test.failing && test.status === "passed" ? "skipped" : test.status;
          tests.push([[file, ...test.ancestorTitles, test.title].join(" › "), how]);
        }
      }
      write("jest", tests);
    },
    getLastError() {},
  };
}

function fromMocha(runner, options) {
  const tests = [];
  const note = (how) => (test) => {
    const file = test.file ? [path.relative(".", test.file)] : [];
    tests.push([[...file, ...test.titlePath()].join(" > "), how]);
  };
  runner.on("pass", note("passed")).on("fail", note("failed")).on("pending", note("skipped"));
  runner.once("end", () => write("mocha", tests));
  const { reporters } = require("module").createRequire(program)("mocha");
  return new reporters.Spec(runner, options);
}

module.exports = function (first, options) {
  return first.rootDir ? fromJest(first) : fromMocha(first, options);
};

function argumentsFor(program, given) {
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) return ["--reporters=default", `--reporters=${__filename}`];
  if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(program)) return [`--reporter=${__filename}`];
  if (!/\/vitest\/vitest\.mjs$/.test(program)) return [];
  // Vitest takes one choice of report files.
  if (given.some((word) => word.startsWith("--outputFile"))) return ["--reporter=verbose"];
  return ["--reporter=default", "--reporter=junit", `--outputFile.junit=${report("vitest")}`];
}

// A runner that a test starts is that test's business.
const added = process.env.BAKEOFF_REPORTING || process.env.PYTEST_CURRENT_TEST ? [] : argumentsFor(program, process.argv);
if (added.length) {
  process.env.BAKEOFF_REPORTING = "1";
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
}
