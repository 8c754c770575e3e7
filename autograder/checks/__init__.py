"""All that an author imports to write a graded property."""
