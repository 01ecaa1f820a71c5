"""One reader for each file format. Each gives `Arrays` or a `Table`, and is imported only when needed."""
