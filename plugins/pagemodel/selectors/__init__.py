"""Describes an element and finds its like. Suggest, pointing and repair share this.

There is one description of an element, in four layers:

- `names` says which classes, ids and attributes are stable;
- `spelling` writes a part of a selector;
- `costs` prices each kind of part;
- `marks` joins the three: all that an element can be called by itself, with the costs.

Two searches build on it. `candidates` offers many selectors for one element, to be tried on other pages, and
`descriptions` finds the one selector for a whole set of elements. `likeness` and `peers` find such sets.
`columns` knows the cells of tables and grids, and `signs` what marks an item that is to be left out.
"""
