# Has RSpec write a JUnit report.
RSpec.configure do |config|
  config.after(:suite) do
    cases = config.reporter.examples.map do |example|
      name = "#{example.file_path.delete_prefix("./")} > #{example.full_description}".scrub.gsub(/[[:cntrl:]]/, " ")
      tag = { failed: "<failure/>", passed: "" }.fetch(example.execution_result.status, "<skipped/>")
      "<testcase name=#{name.encode(xml: :attr)}>#{tag}</testcase>"
    end
    File.write(File.join(__dir__, "rspec-#{Process.pid}.xml"), "<testsuite>#{cases.join("\n")}</testsuite>")
  end
end
