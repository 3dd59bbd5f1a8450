# Switches that take tools away. `apply_patch` has none.
FEWER_TOOLS = (
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)
