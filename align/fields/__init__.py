"""Which field of one wiki's infobox is which of another's.

`facts` reads a box, `terms` says how alike two texts are in any scripts, `learning` gathers what a
corpus shows of two wikis' field names, and `pairing` applies that to each pair of boxes.
"""
