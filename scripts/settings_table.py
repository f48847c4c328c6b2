"""Writes the table that ends docs/reference/settings.md, from the settings' own descriptions."""

from pathlib import Path

from pagemodel.settings import Settings

PAGE = Path(__file__).parent.parent / "docs/reference/settings.md"
HEADER = "| Variable | Meaning | Default |\n|---|---|---|\n"


def main() -> None:
    introduction = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    rows = [f"| `{variable}` | {meaning} | {default} |\n" for variable, meaning, default in Settings.described()]
    PAGE.write_text(introduction + HEADER + "".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
