"""A step's shape and traits, and the kinds of step that commands build on."""

import logging
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import PrivateAttr

from pagemodel.errors import UsageError
from pagemodel.extensions import ExtensionPoint
from pagemodel.model.fields import FieldSpec
from pagemodel.model.locators import Locator, MaybeLocator
from pagemodel.model.request import RequestKeys
from pagemodel.model.shape import Duration, Shape

log = logging.getLogger("pagemodel")


class Step(Shape):
    """One command as a model writes it. Its fields are the command's keys.

    All that the rest of pagemodel knows of a command without running it stands here, as traits and properties.
    """

    command: ClassVar[str]  # its name in a model
    may_be_bare: ClassVar[bool] = False  # it needs no value, as in `- yield`

    forks: ClassVar[bool] = False  # an array command: the later steps run once per choice
    acts: ClassVar[bool] = False  # it may change the page, so its branch needs a turn of its own
    opens_page: ClassVar[bool] = False  # the later steps run on another page
    only_reads: ClassVar[bool] = False  # it asks for nothing but the snapshot of the page
    needs_page: ClassVar[bool] = True  # a page has to be open before it
    needs_browser: ClassVar[bool] = False  # `engine: http` refuses it
    needs_pictures: ClassVar[bool] = False  # it measures the page, so the browser has to load images
    takes_secrets: ClassVar[bool] = False  # its keys, but for selectors, may hold `${secret.NAME}`

    acts_on_element: ClassVar[bool] = False  # its locator is asked on the page as it was before the step
    names_element: ClassVar[bool] = False  # `in` can refer to its variable as an element
    passes_page_on: ClassVar[bool] = False  # the next step gets the same page, once, and no record has been emitted
    is_condition: ClassVar[bool] = False  # an array command that lets its own branch go on, or ends it
    sorts_pages: ClassVar[bool] = False  # it provides for pages of more than one kind
    turns_pages: ClassVar[bool] = False  # each of its branches makes the next
    emits: ClassVar[bool] = False  # it gives a record
    own_variables: ClassVar[tuple[str, ...]] = ()  # that it sets before its own keys are filled in

    timeout: Duration | None = None
    _line: int = PrivateAttr(0)
    _arguments: Mapping[str, Any] | None = PrivateAttr(None)

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        if cls.may_be_bare and not given:
            return {}
        return super().spelled_out(given)

    @property
    def line(self) -> int:
        return self._line

    @property
    def arguments(self) -> Mapping[str, Any]:
        """The values of `with` that its script finds in `vars`."""
        return self._arguments or {}

    @property
    def subject(self) -> str:
        """What the step works on, for messages."""
        if isinstance(self, MaybeLocator) and self.written:
            return str(self.written)
        if self.short is None:
            return ""
        return str(getattr(self, self.short, None) or "")

    def __str__(self) -> str:
        subject = " ".join(self.subject.split())
        return f"{self.command}: {subject[:100]}" if subject else self.command

    # What it sets

    @property
    def sets_fields(self) -> Mapping[str, str]:
        """Each field that it sets, with its type."""
        return {}

    @property
    def sets_unknown_fields(self) -> bool:
        """Whether the page names further fields, at run time."""
        return False

    @property
    def sets_variable(self) -> str | None:
        """The variable that it sets, which is no field."""
        return None

    @property
    def field_specs(self) -> Mapping[str, FieldSpec]:
        """The fields that it reads by locators, where that is all that it does."""
        return {}

    @property
    def emitted_names(self) -> tuple[str, ...]:
        """The names that its record is limited to, if any."""
        return ()

    # The steps in it

    @property
    def ways(self) -> tuple[tuple["Step", ...], ...]:
        """Lists of steps, each of which is followed by the rest of the model."""
        return ()

    @property
    def inner_steps(self) -> tuple["Step", ...]:
        """Steps that run as a model of their own."""
        return ()

    # What it does

    @property
    def opened_url(self) -> str | None:
        """The template of the URL that it opens, if the model gives that."""
        return None

    @property
    def sent_request(self) -> RequestKeys | None:
        """The request of the model's that it sends, which takes no browser."""
        return None

    @property
    def fetched_urls(self) -> tuple[str, ...]:
        """Patterns of the URLs whose answers it reads, once the page has fetched them."""
        return ()

    @property
    def script_source(self) -> str | None:
        """The JavaScript of the model's that it runs."""
        return None

    @property
    def scrolled_css(self) -> str | None:
        """What it scrolls: `page`, or an element."""
        return None

    @property
    def offers_choices(self) -> bool:
        """Whether branches of its own go on in place of the one that ran it."""
        return self.forks and not self.is_condition

    @property
    def accepts_no_choices(self) -> bool:
        """Whether the model says that this array command may find nothing."""
        return bool(getattr(self, "empty", None) or getattr(self, "optional", False))

    @property
    def skips_seen(self) -> bool:
        """Whether it leaves out what an earlier run has delivered."""
        return bool(getattr(self, "only_new", False))

    @property
    def skips_seen_on_opening(self) -> bool:
        """Whether it does so only as it opens a link, so that a failed branch is under no link yet."""
        return False

    @property
    def stops_at_seen(self) -> bool:
        """Whether it stops at a page that holds nothing new."""
        return False


class ArrayStep(Step):
    """A command with zero or more choices."""

    forks = True

    partial: bool = False


class ElementStep(Locator, Step):
    """A command whose value is a locator."""

    optional: bool = False


class ActionStep(ElementStep):
    """A command that acts on the first visible match of its locator."""

    acts = True
    acts_on_element = True


class ListStep(ElementStep, ArrayStep):
    """An array command whose choices are among the matches of its locator."""

    empty: Locator | None = None


class SpelledKeys(dict[str, Any]):
    """A step's keys, already spelled out."""


class WrappingStep(Step):
    """A command whose whole value, mapping or not, is one of its keys."""

    @classmethod
    def spelled_out(cls, given: Any) -> Any:
        if isinstance(given, SpelledKeys):
            return given
        if not given:
            raise ValueError("is empty")
        return {cls.short: given}


COMMANDS = ExtensionPoint[type[Step]]("pagemodel.steps")
# Only its names are asked for in this package, so parsing a model imports no engine.
BEHAVIOURS = ExtensionPoint[object]("pagemodel.commands")


def shape_named(command: str) -> type[Step]:
    """The shape of a registered command. Raises `UsageError` if it is registered wrongly."""
    shape: Any = COMMANDS[command]
    is_step = isinstance(shape, type) and issubclass(shape, Step)
    if not is_step or getattr(shape, "command", None) != command:
        raise UsageError(f'`{command}` in `{COMMANDS.group}` must be a subclass of Step with `command = "{command}"`')
    if command not in BEHAVIOURS:
        raise UsageError(f"`{command}` has a shape, but no behaviour; add it to the entry points `{BEHAVIOURS.group}`")
    return COMMANDS[command]


def usable_shapes() -> dict[str, type[Step]]:
    """Every command's shape, by name. A broken extension is left out with a warning, so that the others still work."""
    shapes = {}
    for command in COMMANDS:
        try:
            shapes[command] = shape_named(command)
        except UsageError as error:
            log.warning("%s", error)
    return shapes
