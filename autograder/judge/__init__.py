"""The trusted side: it holds the properties and the expected values, and runs no student code."""
