"""One extension of each kind for pagemodel."""
