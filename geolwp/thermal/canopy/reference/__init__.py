"""Finds the crop with a reference mosaic, heights or polygons.

1. `palette`, `vegetation`: a plant's excess green, or its NDVI, lies above that of an even mixture
   of ground and leaves. It must also be bright enough, as shadowed soil can have a leaf's NDVI.
   `height` instead takes what stands above the lower envelope of a surface model, and a
   closed canopy by the wall at its edge.
2. `placement` checks that this evidence lies on the thermal mosaic, and not on the plants' shadows.
3. `lights` measures how bright leaves and ground are. From it, `clouds` leaves a cloud's shadow
   unjudged. One that crossed only the thermal flight is not seen.
4. `greens` finds the planting pattern in the green, and so tells the crop from weeds and grass.
   `points` reads the user's points as placed on either mosaic; the two readings must agree.
   A cool patch of another green within the crop is left unjudged.
5. `blur`, `contrasts`, `unmixing`: pixels are chosen by shape alone, and the ground's part is taken
   out of each. A pixel keeps its own temperature less that correction, so edges of stress stay
   sharp. The tool stops where the likely error passes 1 °C.
"""
