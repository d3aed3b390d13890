"""Make the named assets again, or all of them."""

import fnmatch
import importlib
import sys

from .recipes import RECIPES

MODULES = "ground marks plants stones tilesets camp people beasts icons badges sounds"


def main(patterns: list[str]) -> None:
    for module in MODULES.split():
        importlib.import_module(f"{__package__}.{module}")
    for pattern in patterns:
        if not fnmatch.filter(RECIPES, pattern):
            sys.exit(f'No asset matches "{pattern}". There are: {", ".join(RECIPES)}')
    for name, make in RECIPES.items():
        if any(fnmatch.fnmatch(name, pattern) for pattern in patterns or ["*"]):
            print(name, flush=True)
            make()


if __name__ == "__main__":
    main(sys.argv[1:])
