# The problem's own islands, each with the algorithm that it names.
