"""`make bench`: one synthetic class, graded by this engine and by its peers."""
