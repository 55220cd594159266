"""First use: building the private Python environment that the tools run in.

`pythons` lists the interpreters to try, and each is checked before anything is installed into it.
`versions/` pins every package for each of the `systems`. Others, such as Linux on Arm, get the
newest releases that fit. Only the sets for Python 3.12 on Linux and Windows are run by the tests;
the rest are resolved. uv's cache lies outside the profile.
"""
