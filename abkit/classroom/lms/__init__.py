"""Read and write the files that come from Canvas, Moodle and spreadsheets."""
