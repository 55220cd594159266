"""Finds the crop from temperature alone.

1. The planting pattern gives direction, spacing and phase for each cell of about two rows, and is
   carried over ground that shows nothing, as where rows close.
2. `profiles` folds each cell across its rows.
3. `bands`: the coolest band is the crop unless another has as good a claim (`claims`), or shade
   hides in it (`flanks`). With weather, leaves must also lie between the wet bulb and a little
   above the air. Patches where `weeds` hide the rows are not judged. Much doubt stops the tool.
4. `pixels` keeps a pixel by its place in the row (`gates`) and its distance from the ground.
   `sunside` moves the gate from the shade to the sunlit flank, where the sun's side is known.
5. `narrowness` estimates how much blur warms the rows' middle, and records it as `soil_warming`.
   An even warming harms neither a relative index nor a fit to the flight's own readings.
6. `clouds` stops at the edge of a cloud's shadow.

Trees in a lattice, or strung along wide rows, go through `crowns`: their `shade` is left out by
its side, and `strays` stops the tool if ground would still be kept. A mosaic with neither goes
through `closed`, and is labelled `whole_surface`. Cool ground beside the rows, and small warm
patches in a closed crop, are not judged, and set no reference of CWSI.
"""
