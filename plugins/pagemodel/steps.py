"""What the shape of a command is written with. Importing it loads no engine.

A shape is a subclass of `Step`, registered in the entry points `pagemodel.steps`. Its behaviour is written with
`pagemodel.commands`.
"""

from pagemodel.model.locators import Css, Locator
from pagemodel.model.shape import Duration, Template
from pagemodel.model.step import ActionStep, ArrayStep, ElementStep, Step

__all__ = ["ActionStep", "ArrayStep", "Css", "Duration", "ElementStep", "Locator", "Step", "Template"]
