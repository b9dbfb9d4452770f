"""What the package's build asks for: `eigen`, or `fluid` or `electrolyte` with the headers' and a target folder."""

import sys
from pathlib import Path

from . import recipes
from .compiler import Workshop, eigen_folder

if sys.argv[1] == "eigen":
    print(eigen_folder())
else:
    workshop = Workshop(headers=Path(sys.argv[2]), cache=Path(sys.argv[3]))
    for recipe in recipes.prebuilt(sys.argv[1]):
        workshop.libraries(recipe)
