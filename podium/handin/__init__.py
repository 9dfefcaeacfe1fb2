"""The files that the courses want beside a submission."""
