"""Each figure is measured in the set-up that it names."""

from support import require_sandbox

from bakeoff.probes import surveys


def overhead(name):
    figures = surveys.measure(surveys.overhead, require_sandbox(name))
    assert all(figure.setup and not figure.error for figure in figures)
    return {figure.name.removeprefix("cost.overhead."): figure for figure in figures}


def test_claudes_prompt_is_counted_whole_and_its_preset_adds_to_it():
    sizes = {name: figure.value for name, figure in overhead("claude").items()}
    assert sizes["default.prompt"] + sizes["default.tools"] > 0.9 * sizes["default.all"]
    assert sizes["preset.prompt"] > sizes["default.prompt"] and sizes["triage.tools"] < sizes["default.tools"]


def test_codexs_default_has_the_tool_that_only_its_built_in_provider_offers():
    figures = overhead("codex")
    assert "web__run" in figures["default.tools"].rows[0]["tools"]
    assert "web__run" not in figures["triage.tools"].rows[0]["tools"]


def test_a_size_keeps_the_code_the_prompt_the_requests_parts_and_the_usage():
    figures = overhead("codex")
    [ran] = figures["default.prompt"].ran
    shown = "\n".join(f"{step.label}: {step.text} {step.output}" for step in ran.steps)
    assert "import" in ran.code and "Prompt: Carry on." in shown and "as the SDK reported it: input " in shown
    assert f"system prompt: {figures['default.prompt'].value:,.0f}\n" in shown
    assert f"tools: {figures['default.tools'].value:,.0f}\n" in shown
