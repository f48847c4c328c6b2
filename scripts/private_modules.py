"""An import-linter contract: a module whose name starts with `_` is imported only from within its package."""

from importlinter import Contract, ContractCheck, output


def owner_of(module):
    """The package that the module is private to, or None."""
    parts = module.split(".")
    private = [place for place, part in enumerate(parts) if place and part.startswith("_")]
    return ".".join(parts[: private[-1]]) if private else None


class PrivateModules(Contract):
    def check(self, graph, verbose):
        breaches = [
            f"{importer} imports {module}, which is private to {owner}"
            for module in sorted(graph.modules)
            if (owner := owner_of(module))
            for importer in sorted(graph.find_modules_that_directly_import(module))
            if not f"{importer}.".startswith(f"{owner}.")
        ]
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for breach in check.metadata["breaches"]:
            output.print_error(f"{breach}. Give it a plain name, or move what is shared.")
