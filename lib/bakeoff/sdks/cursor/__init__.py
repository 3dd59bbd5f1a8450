"""The Cursor SDK."""

from bakeoff.sdks.base import Sdk


class Cursor(Sdk):
    name = "cursor"
    title = "Cursor SDK"
    distribution = "cursor-sdk"
    driver = "bakeoff.sdks.cursor.driver"
    colour = "#009E73"
    offline_evidence = "simulated"
    credentials = ("CURSOR_API_KEY",)


Cursor.__abstractmethods__ = frozenset()
