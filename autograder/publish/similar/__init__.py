"""Possible copies, for staff to look at. They change no mark, and no student sees them.

works, shingles   what is compared
compare, search   which pairs share what is rare; these need SciPy, so only grading runs them
copies            what was found, as the output folder keeps it and the report shows it
"""
