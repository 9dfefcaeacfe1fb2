"""Files in, tables out: readers, column names and feature builders."""
