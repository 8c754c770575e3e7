"""The graded properties. docs/authoring.md says how to write one."""
