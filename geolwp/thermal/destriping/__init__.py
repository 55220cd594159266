"""Finds flight-line stripes in a finished mosaic, and removes those that are the camera's.

`search` looks in a small `overview` for straight bands in each of the `directions` that stand out,
as single `edges` or as regular `waves`, and `refining` keeps the field's own edges out of them.
`witnesses` then says whose they are:

- Bands that cross bare ground are the camera's, and are removed. So are four or more edges that
  move soil and crop alike and lie at a slant to straight rows. The mean is kept.
- Bands that stop at the margin, move soil and crop differently, or are only those of larger and
  smaller plants, stay.
- Bands without such evidence stay too, are drawn by `sketch`, and hold back the rates. Among them
  are bands along the rows or square across them, a few steps that may be seams or the borders of
  blocks, bands that wander, a cloud's shadow, and the soft `swells` that the rows' own edges hide.
- Stripes that change along their length cannot be removed, and no zones or samples are made.

The tag `destriped` records the outcome, so that later `single_steps` need not search again.
"""
